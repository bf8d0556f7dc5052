/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The address vectors of programs that exchange GIDs or LIDs by themselves. Both GIDs are replaced
 * where they are used, so the GID tables stay true, and a peer on another host gets what it
 * expects.
 */
#include <errno.h>
#include <stdlib.h>

#include "pin.h"
#include "observe/observe.h"

#define HOP_LIMIT 64

struct vector_use {
	const char *device;
	const struct ibv_ah_attr *attr;
	bool is_probe, is_own_qp;
};

/* A peer that gave no GID has made its QP by now, so RDMA netlink can show which port it is on. */
static bool has_user_qp(const struct snapshot *snap, const struct port *port)
{
	struct resources resources = { 0 };
	bool found = observe_device(snap, port, RESOURCE_CONNECTIONS, &resources);

	list_foreach(qp, resources.qps)
		found |= qp->pid != KERNEL_PID;
	resources_free(&resources);
	return found;
}

static enum effect place_vector(struct pin_query *query, const void *from, void *to)
{
	const struct vector_use *use = from;
	const struct ibv_ah_attr *asked = use->attr;
	struct ibv_ah_attr *placed = to;
	const struct snapshot *snap = query->snap;
	struct findings *findings = query->findings;
	struct address_vector vector = { port_numbered(snap, use->device, asked->port_num),
					 asked->grh.sgid_index, ip_from_gid(asked->grh.dgid.raw),
					 program_invocation_name };
	bool has_gid = asked->is_global && !ip_is_any(&vector.destination);
	enum effect effect;

	*placed = *asked;
	if (!vector.port || vector.port->transport == TRANSPORT_IWARP)
		return EFFECT_FINE;
	/* NCCL connects a QP to itself to flush GPU memory. The verdict tells that from a loop. */
	if (use->is_own_qp &&
	    (vector.port->transport == TRANSPORT_INFINIBAND ||
	     (has_gid && port_with_gid(snap, &vector.destination, vector.port) == vector.port)))
		return EFFECT_FINE;
	if (vector.port->transport == TRANSPORT_INFINIBAND)
		return asked->dlid == read_lid(vector.port)
			       ? report_own_port(snap, &vector, query->request.same_port, findings)
			       : EFFECT_FINE;

	if (!has_gid || use->is_probe)
		vector.destination = (struct ip_addr){ 0 };
	effect = pin_vector(snap, &query->request, &vector, &query->pin, findings);
	if (query->pin.is_elsewhere)
		query->elsewhere = vector.destination;
	if (effect == EFFECT_REFUSES || !query->pin.is_replaced)
		return effect;
	if (!has_gid && !has_user_qp(snap, query->pin.choice.path.port[END_PEER])) {
		findings_free(findings);
		return report_own_port(snap, &vector, SAME_PORT_REFUSE, findings);
	}
	if (use->is_probe)
		findings_free(findings);

	if (!has_gid)
		placed->grh = (struct ibv_global_route){ .hop_limit = HOP_LIMIT };
	placed->is_global = 1;
	placed->grh.sgid_index = (uint8_t)vector.source_index;
	ip_to_gid(&vector.destination, placed->grh.dgid.raw);
	return effect;
}

PRELOAD_EXPORT int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask)
{
	__typeof__(ibv_modify_qp) *real = REAL_VERBS(ibv_modify_qp);
	struct vector_use use = { qp->context->device->name, &attr->ah_attr };
	struct ibv_qp_attr placed;

	if (!real)
		return ENOSYS;
	/* rdma_cm's QPs were placed as their ids resolved. */
	if (!(attr_mask & IBV_QP_AV) ||
	    preload_is_code_of(__builtin_return_address(0), "librdmacm"))
		return real(qp, attr, attr_mask);
	placed = *attr;
	use.is_own_qp = (attr_mask & IBV_QP_DEST_QPN) && attr->dest_qp_num == qp->qp_num;
	return pin_decide(place_vector, &use, &placed.ah_attr) ? real(qp, &placed, attr_mask)
							       : PIN_REFUSED;
}

PRELOAD_EXPORT struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	__typeof__(ibv_create_ah) *real = REAL_VERBS(ibv_create_ah);
	struct vector_use use = { pd->context->device->name, attr };
	struct ibv_ah_attr placed;

	/*
	 * UCX tests each GID with a handle to its own port, which has flow label 1. That handle is
	 * pointed at the other port instead of being refused, so it cannot carry a loop.
	 */
	use.is_probe = attr->is_global && attr->grh.flow_label == 1 &&
		       preload_is_code_of(__builtin_return_address(0), PIN_UCX);
	return real && pin_decide(place_vector, &use, &placed) ? real(pd, &placed) : NULL;
}
