/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Preloaded under callgrind, this lets any verbs program be counted alike. It calls mark() after
 * FIRST operations and again after COUNTED more, and prints how many lay between the two.
 * Callgrind is told to leave out the functions named uncounted_*. So a poll waits there for its
 * first completion, and no poll is ever empty.
 */
#include <dlfcn.h>
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define APART __attribute__((noinline, visibility("default")))
#define FIRST 2100
#define COUNTED 3000
/* Long enough for several completions to gather, as they do between the polls of a busy program. */
#define WAIT_US 20000
#define MOST_WAITS 100

static struct ibv_context_ops real;
static long posted, at_first_mark;
static int marks;

APART void mark(void);
APART void uncounted_posts(const struct ibv_send_wr *sends, const struct ibv_recv_wr *receives);
APART int uncounted_wait(struct ibv_cq *cq, struct ibv_wc *first);

void mark(void)
{
	if (marks++)
		fprintf(stderr, "counted %ld\n", posted - at_first_mark);
	at_first_mark = posted;
}

/* A receiver that is a process of its own has COUNT_RECEIVES set. */
void uncounted_posts(const struct ibv_send_wr *sends, const struct ibv_recv_wr *receives)
{
	if (receives && !getenv("COUNT_RECEIVES"))
		return;
	if (marks < 2 && posted >= (marks ? at_first_mark + COUNTED : FIRST))
		mark();
	for (; sends; sends = sends->next)
		posted++;
	for (; receives; receives = receives->next)
		posted++;
}

int uncounted_wait(struct ibv_cq *cq, struct ibv_wc *first)
{
	int count = real.poll_cq(cq, 1, first);

	for (int waits = 0; !count && waits < MOST_WAITS; waits++) {
		usleep(WAIT_US);
		count = real.poll_cq(cq, 1, first);
	}
	return count;
}

static int poll_cq(struct ibv_cq *cq, int room, struct ibv_wc *completions)
{
	int count = uncounted_wait(cq, completions);

	return count == 1 ? 1 + real.poll_cq(cq, room - 1, completions + 1) : count;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *list, struct ibv_send_wr **refused)
{
	uncounted_posts(list, NULL);
	return real.post_send(qp, list, refused);
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *list, struct ibv_recv_wr **refused)
{
	uncounted_posts(NULL, list);
	return real.post_recv(qp, list, refused);
}

APART struct ibv_context *ibv_open_device(struct ibv_device *device)
{
	__typeof__(ibv_open_device) *next = dlvsym(RTLD_NEXT, "ibv_open_device", "IBVERBS_1.1");
	struct ibv_context *context = next(device);

	if (context) {
		real = context->ops;
		context->ops.poll_cq = poll_cq;
		context->ops.post_send = post_send;
		context->ops.post_recv = post_recv;
	}
	return context;
}
