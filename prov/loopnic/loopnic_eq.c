/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The event queues of MSG endpoints, in which the layer sees connection requests and answers. */
#include <stdlib.h>

#include "loopnic.h"

struct loopnic_eq {
	struct loopnic_guard guard;
	LOOPNIC_TABLE(struct fi_ops_eq) table;
	struct fi_ops_eq *core;
	struct loopnic_queue queue;
};

static ssize_t end_read(struct loopnic_eq *eq, ssize_t ret, const uint32_t *event,
			const struct fi_eq_cm_entry *entry)
{
	loopnic_end_reading(&eq->queue, ret == -FI_EAGAIN);
	if (ret >= (ssize_t)sizeof(*entry) && *event == FI_CONNREQ)
		loopnic_remember_request(entry->info);
	else if (ret >= (ssize_t)sizeof(*entry) &&
		 (*event == FI_CONNECTED || *event == FI_SHUTDOWN))
		loopnic_note_answer(&eq->queue, entry->fid, false);
	return ret;
}

static ssize_t loopnic_eq_read(struct fid_eq *fid, uint32_t *event, void *buffer, size_t length,
			       uint64_t flags)
{
	struct loopnic_eq *eq = loopnic_guard_of(&fid->fid);

	loopnic_begin_reading(&eq->queue);
	return end_read(eq, eq->core->read(fid, event, buffer, length, flags), event, buffer);
}

/* A wait that would outlast an attempt's deadline is made in two parts. */
static ssize_t loopnic_eq_sread(struct fid_eq *fid, uint32_t *event, void *buffer, size_t length,
				int timeout, uint64_t flags)
{
	struct loopnic_eq *eq = loopnic_guard_of(&fid->fid);

	for (;;) {
		int patience = loopnic_begin_reading(&eq->queue);
		bool is_cut = patience >= 0 && (timeout < 0 || patience < timeout);
		ssize_t ret = eq->core->sread(fid, event, buffer, length,
					      is_cut ? patience : timeout, flags);

		if (end_read(eq, ret, event, buffer) != -FI_EAGAIN || !is_cut)
			return ret;
		if (timeout > 0)
			timeout -= patience;
	}
}

static ssize_t loopnic_eq_readerr(struct fid_eq *fid, struct fi_eq_err_entry *error, uint64_t flags)
{
	struct loopnic_eq *eq = loopnic_guard_of(&fid->fid);
	ssize_t ret = eq->core->readerr(fid, error, flags);

	if (ret > 0 && error->fid)
		loopnic_note_answer(&eq->queue, error->fid, abs(error->err) == FI_ETIMEDOUT);
	return ret;
}

static int loopnic_eq_control(struct fid *fid, int command, void *argument)
{
	struct loopnic_eq *eq = loopnic_guard_of(fid);
	int ret = eq->guard.core->control(fid, command, argument);
	enum fi_wait_obj kind;

	if (ret || command != FI_GETWAIT)
		return ret;
	if (!eq->guard.core->control(fid, FI_GETWAITOBJ, &kind) && kind == FI_WAIT_FD)
		eq->queue.descriptor = *(int *)argument;
	eq->queue.is_awaited_outside = true;
	return 0;
}

static int loopnic_eq_close(struct fid *fid)
{
	loopnic_note_answer(loopnic_queue_of(fid), NULL, false);
	return loopnic_close(fid);
}

struct loopnic_queue *loopnic_queue_of(struct fid *fid)
{
	if (fid->ops->close != loopnic_eq_close)
		return NULL;
	return &((struct loopnic_eq *)loopnic_guard_of(fid))->queue;
}

int loopnic_eq_open(struct fid_fabric *fid, struct fi_eq_attr *attr, struct fid_eq **out,
		    void *context)
{
	const struct loopnic_fabric *fabric = loopnic_guard_of(&fid->fid);
	struct loopnic_eq *eq = calloc(1, sizeof(*eq));
	int ret = eq ? fabric->core->eq_open(fid, attr, out, context) : -FI_ENOMEM;

	if (ret) {
		free(eq);
		return ret;
	}
	eq->queue.descriptor = -1;
	loopnic_attach(&eq->guard, &(*out)->fid);
	(*out)->fid.ops->close = loopnic_eq_close;
	(*out)->fid.ops->control = loopnic_eq_control;
	eq->core = (*out)->ops;
	(*out)->ops = loopnic_copy_table(eq->table, eq->core);
	eq->table.ops.read = loopnic_eq_read;
	eq->table.ops.sread = loopnic_eq_sread;
	eq->table.ops.readerr = loopnic_eq_readerr;
	return 0;
}
