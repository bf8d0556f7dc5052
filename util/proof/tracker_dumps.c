/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What polling tells the tracker. */
#include <string.h>
#include <sys/param.h>

#include "proof/open_ends.h"

static struct rig_open_end *add_polled_end(struct rig_tracker *tracker, struct rig_end_key key,
					   int pid, uint32_t qp)
{
	struct rig_open_end *end = rig_add_open_end(tracker, key);

	if (end) {
		/* Asked once, since the thread that made the QP may end before the QP does. */
		end->own = pid == RIG_KERNEL_PID
				   ? tracker->counts_kernel
				   : pid > 0 && tracker->owner_of(pid) == RIG_OWNER_COMMAND;
		end->predates_run = pid == RIG_KERNEL_PID && tracker->ledger->sources.polls == 1;
		end->pid = pid;
		end->qp = qp;
	}
	return end;
}

static void poll_qp(struct rig_tracker *tracker, const struct rig_qp *qp)
{
	struct rig_end_key key = { .port = rig_tracked_index(tracker, qp->port), .qp = qp->number };
	struct rig_open_end *end = rig_find_open_end(tracker, key);
	bool is_connected = qp->role == RIG_QP_CONNECTED;

	/* IPoIB carries rdma_cm's address resolution, and its QPs are nobody's test. */
	if (qp->is_ipoib || (end && end->noted_in_poll == tracker->ledger->sources.polls))
		return;
	if (is_connected && end &&
	    (end->is_datagram || (qp->remote_number && end->remote_qp != qp->remote_number)))
		end = NULL;
	if (!end && (is_connected || (qp->role == RIG_QP_DATAGRAM && qp->pid > 0))) {
		end = add_polled_end(tracker, key, qp->pid, qp->number);
		if (end) {
			end->is_datagram = !is_connected;
			end->remote_qp = qp->remote_number;
		}
	}
	if (!end)
		return;
	rig_mark_end_seen(tracker, end);

	if (!is_connected || !rig_driver_of(qp->port)->psns_move)
		return;
	if (!end->has_first_psn)
		end->first_psn = qp->receive_psn;
	end->has_first_psn = true;
	end->received = MAX(end->received, (qp->receive_psn - end->first_psn) & RIG_PSN_MASK);
}

static enum rig_cm_role polled_role(const struct rig_resources *resources,
				    const struct rig_cm_id *id)
{
	rig_foreach(listener, resources->cm_ids)
		if (listener->listening && listener->source.port == id->source.port)
			return RIG_ACCEPTOR;
	return RIG_NO_CM_ROLE;
}

static void poll_cm_id(struct rig_tracker *tracker, const struct rig_resources *resources,
		       const struct rig_cm_id *id)
{
	struct rig_end_key key =
		rig_open_end_key(tracker, id->port, id->qp_number, id->source, id->destination);
	struct rig_open_end *end = rig_find_open_end(tracker, key);

	if (!id->qp_number || !id->destination.ip.family)
		return;
	if (id->port->transport == RIG_IWARP) {
		if (!end && id->connected)
			end = add_polled_end(tracker, key, id->pid, id->qp_number);
		if (end)
			rig_mark_end_seen(tracker, end);
	}
	if (end && !end->recorded && !end->remote.family) {
		end->local = id->source.ip;
		end->remote = id->destination.ip;
		if (end->own)
			end->role = polled_role(resources, id);
	}
}

void rig_tracker_dump(struct rig_tracker *tracker, const struct rig_port *device,
		      const struct rig_resources *resources)
{
	rig_foreach(port, tracker->view.rig->ports)
		if (!strcmp(port->device, device->device))
			tracker->ports[rig_tracked_index(tracker, port)].dumps++;
	rig_foreach(qp, resources->qps)
		poll_qp(tracker, qp);
	rig_foreach(id, resources->cm_ids)
		poll_cm_id(tracker, resources, id);
}
