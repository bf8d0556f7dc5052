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

struct edit {
	const char *device;
	const struct ibv_ah_attr *asked;
	bool is_probe, is_own_qp;
	struct ibv_ah_attr placed;
	struct rig_ip elsewhere;
};

/* RDMA netlink alone can tell where a peer without a GID is. By now it has made its QP. */
static bool has_user_qp(const struct rig *rig, const struct rig_port *port)
{
	struct rig_resources resources = { 0 };
	bool found = rig_observe_device(rig, port, RIG_CONNECTIONS, &resources);

	rig_foreach(qp, resources.qps)
		found |= qp->pid != RIG_KERNEL_PID;
	rig_resources_free(&resources);
	return found;
}

static enum rig_effect place_vector(const struct rig *rig, struct rig_request *request,
				    struct rig_pin *pin, void *context,
				    struct rig_findings *findings)
{
	struct edit *edit = context;
	const struct ibv_ah_attr *asked = edit->asked;
	struct rig_vector vector = { rig_port_numbered(rig, edit->device, asked->port_num),
				     asked->grh.sgid_index, rig_ip_from_gid(asked->grh.dgid.raw) };
	bool has_gid = asked->is_global && !rig_ip_is_any(&vector.destination);
	enum rig_effect effect;

	edit->placed = *asked;
	/* Libraries connect a QP to itself to manage memory. */
	if (edit->is_own_qp)
		request->same_port = RIG_SAME_PORT_ALLOW;
	if (!vector.port || vector.port->transport == RIG_IWARP)
		return RIG_FINE;
	if (vector.port->transport == RIG_INFINIBAND)
		return asked->dlid == rig_read_lid(vector.port)
			       ? rig_report_same_port(rig, vector.port, request->same_port,
						      findings)
			       : RIG_FINE;

	if (!has_gid || edit->is_probe)
		vector.destination = (struct rig_ip){ 0 };
	effect = rig_pin_vector(rig, request, &vector, pin, findings);
	if (pin->is_elsewhere)
		edit->elsewhere = vector.destination;
	if (effect == RIG_REFUSES || !pin->is_replaced)
		return effect;
	if (!has_gid && !has_user_qp(rig, pin->choice.path.port[RIG_PEER])) {
		rig_findings_free(findings);
		return rig_report_same_port(rig, vector.port, RIG_SAME_PORT_REFUSE, findings);
	}
	if (edit->is_probe)
		rig_findings_free(findings);

	if (!has_gid)
		edit->placed.grh = (struct ibv_global_route){ .hop_limit = HOP_LIMIT };
	edit->placed.is_global = 1;
	edit->placed.grh.sgid_index = (uint8_t)vector.source_index;
	rig_ip_to_gid(&vector.destination, edit->placed.grh.dgid.raw);
	return effect;
}

/* Edits @attr in place. */
static bool place(struct edit edit, struct ibv_ah_attr *attr)
{
	edit.asked = attr;
	if (!pin_decide(place_vector, &edit))
		return false;
	if (edit.elsewhere.family)
		pin_note_elsewhere(&edit.elsewhere);
	*attr = edit.placed;
	return true;
}

PRELOAD_EXPORT int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask)
{
	__typeof__(ibv_modify_qp) *real = REAL_VERBS(ibv_modify_qp);
	struct edit edit = { qp->context->device->name };
	struct ibv_qp_attr placed;

	if (!real)
		return ENOSYS;
	/* rdma_cm's QPs were placed as their ids resolved. */
	if (!(attr_mask & IBV_QP_AV) ||
	    preload_is_code_of(__builtin_return_address(0), "librdmacm"))
		return real(qp, attr, attr_mask);
	placed = *attr;
	edit.is_own_qp = (attr_mask & IBV_QP_DEST_QPN) && attr->dest_qp_num == qp->qp_num;
	return place(edit, &placed.ah_attr) ? real(qp, &placed, attr_mask) : PIN_REFUSED;
}

PRELOAD_EXPORT struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	__typeof__(ibv_create_ah) *real = REAL_VERBS(ibv_create_ah);
	struct edit edit = { pd->context->device->name };
	struct ibv_ah_attr placed = *attr;

	/* UCX tries a GID with a handle to itself, marked so. Led across, it cannot carry a loop.
	 */
	edit.is_probe = attr->is_global && attr->grh.flow_label == 1 &&
			preload_is_code_of(__builtin_return_address(0), PIN_UCX);
	return real && place(edit, &placed) ? real(pd, &placed) : NULL;
}
