/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Moves the same messages over one connection, by the engine and by a bare libfabric loop.
 * callgrind counts the engine's flow_post_* and flow_retire_*, and the functions named bare_*.
 */
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <stdio.h>

#include "decide/choice.h"
#include "observe/observe.h"
#include "traffic/burst.h"
#include "traffic/worker.h"

#define MEASURED __attribute__((noinline, used))
#define SIZE 4096
#define MESSAGES 960
#define BATCH 60
#define LIMIT_MS 60000

MEASURED static ssize_t bare_post(enum operation operation, struct worker *own)
{
	struct fid_ep *ep = own->queues[0];
	uint8_t *local = own->source;
	uint64_t remote = (uintptr_t)own->peer->sink, key = fi_mr_key(own->peer->mr);
	void *descriptor = fi_mr_desc(own->mr), *last_descriptor = descriptor;
	struct iovec iov = { local, SIZE };
	struct fi_rma_iov target = { remote, SIZE, key };
	struct fi_msg_rma rma = { &iov, &last_descriptor, 1, 0, &target, 1, NULL, 0 };
	struct fi_msg message = { &iov, &last_descriptor, 1, 0, NULL, 0 };
	ssize_t ret = 0;

	if (operation == OP_WRITE) {
		for (int i = 1; i < BATCH && !ret; i++)
			ret = fi_write(ep, local, SIZE, descriptor, 0, remote, key, NULL);
		return ret ? ret : fi_writemsg(ep, &rma, FI_COMPLETION);
	}
	if (operation == OP_READ) {
		for (int i = 1; i < BATCH && !ret; i++)
			ret = fi_read(ep, local, SIZE, descriptor, 0, remote, key, NULL);
		return ret ? ret : fi_readmsg(ep, &rma, FI_COMPLETION);
	}
	for (int i = 1; i < BATCH && !ret; i++)
		ret = fi_send(ep, local, SIZE, descriptor, 0, NULL);
	return ret ? ret : fi_sendmsg(ep, &message, FI_COMPLETION);
}

MEASURED static ssize_t bare_post_receives(struct worker *own)
{
	struct fid_ep *ep = own->queues[0];
	void *descriptor = fi_mr_desc(own->mr), *local = own->sink;
	ssize_t ret = 0;

	for (int i = 0; i < BATCH && !ret; i++)
		ret = fi_recv(ep, local, SIZE, descriptor, 0, NULL);
	return ret;
}

static bool await_completions(struct fid_cq *cq, int count)
{
	int64_t deadline = rig_now_ms() + LIMIT_MS;
	struct fi_cq_entry entry;

	while (count && rig_now_ms() < deadline) {
		if (fi_cq_read(cq, &entry, 1) == 1)
			count--;
		else
			rig_sleep_ms(1);
	}
	return !count;
}

static bool run_bare(enum operation operation, struct worker *own)
{
	bool receives = operation == OP_SEND;

	for (int done = 0; done < MESSAGES; done += BATCH)
		if ((receives && bare_post_receives(own->peer)) || bare_post(operation, own) ||
		    !await_completions(own->tx_cq, 1) ||
		    !await_completions(own->peer->rx_cq, receives ? BATCH : 0))
			return false;
	return true;
}

MEASURED static void end_phase(const char *name)
{
	printf("%s %d\n", name, MESSAGES);
}

int main(void)
{
	struct engine_shape shape = { 1, 1, burst_ample_region(true, SIZE) };
	struct rig_findings findings = { 0 };
	struct engine engine;
	struct rig_path path;
	struct rig rig;
	bool ran;

	engine_select_provider("verbs");
	if (rig_observe(&rig) ||
	    rig_default_path(&rig, NULL, RIG_ANY_FAMILY, &path, &findings) == RIG_REFUSES)
		return 1;
	ran = engine_open(&engine, &path, shape, LIMIT_MS, NULL);
	/* verbs grows its pools at their first use, which neither side should pay for. */
	ran = ran && run_bare(OP_SEND, engine.port[RIG_SIDE_A].workers);
	end_phase("warm-up");
	for (enum operation operation = OP_WRITE; ran && operation <= OP_SEND; operation++) {
		struct burst burst = { operation, A_TO_B, SIZE, LIMIT_MS / 1e3,
				       .most_messages = MESSAGES };

		ran = burst_run(&engine, &burst).messages == MESSAGES;
		end_phase(operations[operation].name);
		ran = ran && run_bare(operation, engine.port[RIG_SIDE_A].workers);
		end_phase("bare");
	}
	engine_close(&engine);
	rig_findings_free(&findings);
	rig_free(&rig);
	return !ran;
}
