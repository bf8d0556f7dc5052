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
static bool has_user_qp(const struct rig *rig, const struct rig_port *port)
{
	struct rig_resources resources = { 0 };
	bool found = rig_observe_device(rig, port, RIG_CONNECTIONS, &resources);

	rig_foreach(qp, resources.qps)
		found |= qp->pid != RIG_KERNEL_PID;
	rig_resources_free(&resources);
	return found;
}

static enum rig_effect place_vector(struct pin_query *query, const void *from, void *to)
{
	const struct vector_use *use = from;
	const struct ibv_ah_attr *asked = use->attr;
	struct ibv_ah_attr *placed = to;
	const struct rig *rig = query->rig;
	struct rig_findings *findings = query->findings;
	struct rig_vector vector = { rig_port_numbered(rig, use->device, asked->port_num),
				     asked->grh.sgid_index, rig_ip_from_gid(asked->grh.dgid.raw),
				     program_invocation_name };
	bool has_gid = asked->is_global && !rig_ip_is_any(&vector.destination);
	enum rig_effect effect;

	*placed = *asked;
	if (!vector.port || vector.port->transport == RIG_IWARP)
		return RIG_FINE;
	/* NCCL connects a QP to itself to flush GPU memory. The verdict tells that from a loop. */
	if (use->is_own_qp &&
	    (vector.port->transport == RIG_INFINIBAND ||
	     (has_gid && rig_port_with_gid(rig, &vector.destination, vector.port) == vector.port)))
		return RIG_FINE;
	if (vector.port->transport == RIG_INFINIBAND)
		return asked->dlid == rig_read_lid(vector.port)
			       ? rig_report_own_port(rig, &vector, query->request.same_port,
						     findings)
			       : RIG_FINE;

	if (!has_gid || use->is_probe)
		vector.destination = (struct rig_ip){ 0 };
	effect = rig_pin_vector(rig, &query->request, &vector, &query->pin, findings);
	if (query->pin.is_elsewhere)
		query->elsewhere = vector.destination;
	if (effect == RIG_REFUSES || !query->pin.is_replaced)
		return effect;
	if (!has_gid && !has_user_qp(rig, query->pin.choice.path.port[RIG_PEER])) {
		rig_findings_free(findings);
		return rig_report_own_port(rig, &vector, RIG_SAME_PORT_REFUSE, findings);
	}
	if (use->is_probe)
		rig_findings_free(findings);

	if (!has_gid)
		placed->grh = (struct ibv_global_route){ .hop_limit = HOP_LIMIT };
	placed->is_global = 1;
	placed->grh.sgid_index = (uint8_t)vector.source_index;
	rig_ip_to_gid(&vector.destination, placed->grh.dgid.raw);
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
