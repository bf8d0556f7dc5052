/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "workload.h"

#define LIMIT_MS 20000
#define UNRELIABLE_LIMIT_MS 200
#define GRH_BYTES 40

void die(const char *what)
{
	fprintf(stderr, "loopnic_workload: failed: %s (%s)\n", what, strerror(errno));
	exit(1);
}

void side_open(struct side *side, struct ibv_context *context, size_t bytes)
{
	side->pd = ibv_alloc_pd(context);
	side->cq = ibv_create_cq(context, 4, NULL, NULL, 0);
	MUST(side->pd && side->cq);
	side->mr = ibv_reg_mr(side->pd, calloc(1, bytes + GRH_BYTES), bytes + GRH_BYTES,
			      IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ |
				      IBV_ACCESS_REMOTE_WRITE);
	MUST(side->mr);
}

void side_close(struct side *side)
{
	void *buffer = side->mr->addr;

	MUST(!ibv_dereg_mr(side->mr) && !ibv_destroy_cq(side->cq) && !ibv_dealloc_pd(side->pd));
	free(buffer);
}

struct ibv_qp_init_attr side_qp_attr(const struct side *side, enum ibv_qp_type type)
{
	return (struct ibv_qp_init_attr){ .send_cq = side->cq,
					  .recv_cq = side->cq,
					  .cap = { 1, 1, 1, 1, 0 },
					  .qp_type = type,
					  .sq_sig_all = 1 };
}

void side_post_receive(const struct side *side, struct ibv_qp *qp)
{
	struct ibv_sge buffer = { (uintptr_t)side->mr->addr, (uint32_t)side->mr->length,
				  side->mr->lkey };
	struct ibv_recv_wr request = { .sg_list = &buffer, .num_sge = 1 }, *bad;

	MUST(!ibv_post_recv(qp, &request, &bad));
}

bool await_completion(const struct side *side, int limit_ms)
{
	struct ibv_wc completion;

	for (int waited_ms = 0; ibv_poll_cq(side->cq, 1, &completion) != 1; waited_ms++) {
		if (waited_ms == limit_ms)
			return false;
		usleep(1000);
	}
	MUST(completion.status == IBV_WC_SUCCESS);
	return true;
}

void exchange(const struct step *step, const struct side sides[2], struct ibv_qp *from,
	      struct ibv_send_wr request)
{
	struct ibv_sge buffer = { (uintptr_t)sides[0].mr->addr, (uint32_t)step->bytes,
				  sides[0].mr->lkey };
	struct ibv_send_wr *bad;

	request.opcode = IBV_WR_SEND;
	request.sg_list = &buffer;
	request.num_sge = 1;
	if (step->bytes) {
		MUST(!ibv_post_send(from, &request, &bad));
		MUST(await_completion(&sides[0], LIMIT_MS));
		if (from->qp_type == IBV_QPT_RC)
			MUST(await_completion(&sides[1], LIMIT_MS));
		else
			await_completion(&sides[1], UNRELIABLE_LIMIT_MS);
	}
	usleep((useconds_t)step->hold_ms * 1000);
}
