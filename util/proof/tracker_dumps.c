/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What polling tells the tracker. */
#include <string.h>
#include <sys/param.h>

#include "proof/open_ends.h"

static struct open_end *add_polled_end(struct tracker *tracker, struct end_key key, int pid,
				       uint32_t qp)
{
	struct open_end *end = add_open_end(tracker, key);

	if (end) {
		/* Asked once, since the thread that made the QP may end before the QP does. */
		end->own = pid == KERNEL_PID ? tracker->counts_kernel
					     : pid > 0 && tracker->owner_of(pid) == OWNER_COMMAND;
		end->predates_run = pid == KERNEL_PID && tracker->ledger->sources.polls == 1;
		end->pid = pid;
		end->qp = qp;
	}
	return end;
}

static void poll_qp(struct tracker *tracker, const struct qp *qp)
{
	struct end_key key = { .port = tracked_index(tracker, qp->port), .qp = qp->number };
	struct open_end *end = find_open_end(tracker, key);
	bool is_connected = qp->role == QP_ROLE_CONNECTED;

	/* IPoIB carries rdma_cm's address resolution, and its QPs are nobody's test. */
	if (qp->is_ipoib || (end && end->recorded_in_poll == tracker->ledger->sources.polls))
		return;
	if (is_connected && end &&
	    (end->is_datagram || (qp->remote_number && end->remote_qp != qp->remote_number)))
		end = NULL;
	if (!end && (is_connected || (qp->role == QP_ROLE_DATAGRAM && qp->pid > 0))) {
		end = add_polled_end(tracker, key, qp->pid, qp->number);
		if (end) {
			end->is_datagram = !is_connected;
			end->remote_qp = qp->remote_number;
		}
	}
	if (!end)
		return;
	mark_end_seen(tracker, end);

	if (!is_connected || !driver_of(qp->port)->psns_move)
		return;
	if (!end->has_first_psn)
		end->first_psn = qp->receive_psn;
	end->has_first_psn = true;
	end->received = MAX(end->received, (qp->receive_psn - end->first_psn) & PSN_MASK);
}

static enum cm_role polled_role(const struct resources *resources, const struct cm_id *id)
{
	list_foreach(listener, resources->cm_ids)
		if (listener->listening && listener->source.port == id->source.port)
			return CM_ROLE_ACCEPTOR;
	return CM_ROLE_NONE;
}

static void poll_cm_id(struct tracker *tracker, const struct resources *resources,
		       const struct cm_id *id)
{
	struct end_key key =
		open_end_key(tracker, id->port, id->qp_number, id->source, id->destination);
	struct open_end *end = find_open_end(tracker, key);

	if (!id->qp_number || !id->destination.ip.family)
		return;
	if (id->port->transport == TRANSPORT_IWARP) {
		if (!end && id->connected)
			end = add_polled_end(tracker, key, id->pid, id->qp_number);
		if (end)
			mark_end_seen(tracker, end);
	}
	if (end && !end->recorded && !end->remote.family) {
		end->local = id->source.ip;
		end->remote = id->destination.ip;
		if (end->own)
			end->role = polled_role(resources, id);
	}
}

void tracker_dump(struct tracker *tracker, const struct port *device,
		  const struct resources *resources)
{
	list_foreach(port, tracker->view.snap->ports)
		if (!strcmp(port->device, device->device))
			tracker->ports[tracked_index(tracker, port)].dumps++;
	list_foreach(qp, resources->qps)
		poll_qp(tracker, qp);
	list_foreach(id, resources->cm_ids)
		poll_cm_id(tracker, resources, id);
}
