/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include "promises.h"

#define THREADS 3
#define ROUNDS 16
/* Enough to outgrow a vector's first tables. */
#define STRANGERS 40
#define LATE_US 200000

/* No queue is read until the connection is made and the message has been taken. */
int retrying_alone(struct ft_node *from, struct ft_node *to)
{
	int64_t deadline = ft_now_ms() + FT_TIMEOUT_MS;
	uint64_t seed = fill(from->tx, INJECTED);
	struct ft_op in = { 0 };
	ssize_t ret;

	FT_TRY(fi_recv(to->ep, to->rx, INJECTED, to->desc, FI_ADDR_UNSPEC, &in));
	do
		ret = fi_inject(from->ep, from->tx, INJECTED, from->peer[to->index]);
	while (ret == -FI_EAGAIN && ft_now_ms() < deadline);
	FT_TRY(ret);
	FT_TRY(ft_await(&in));
	return received(to, to->rx, INJECTED, seed);
}

/* A second endpoint, with a queue of its own, sends to the first, whose queue nobody reads. */
int retrying_beside(struct ft_node *from, struct ft_node *to)
{
	struct fi_cq_attr attr = { .format = FI_CQ_FORMAT_TAGGED };
	struct fi_info *hints = ft_node_hints(), *info;
	uint64_t seed = fill(from->tx, INJECTED);
	struct ft_op in = { 0 };
	struct fid_cq *cq;
	struct fid_ep *ep;
	int64_t deadline;
	ssize_t ret;

	hints->domain_attr->threading = FI_THREAD_COMPLETION;
	FT_TRY(fi_getinfo(FT_API, NULL, NULL, 0, hints, &info));
	FT_EXPECT(info->domain_attr->threading == FI_THREAD_SAFE);
	fi_freeinfo(info);
	fi_freeinfo(hints);

	FT_TRY(fi_cq_open(from->domain, &attr, &cq, NULL));
	FT_TRY(fi_endpoint(from->domain, from->info, &ep, NULL));
	FT_TRY(fi_ep_bind(ep, &from->av->fid, 0));
	FT_TRY(fi_ep_bind(ep, &cq->fid, FI_TRANSMIT | FI_RECV));
	FT_TRY(fi_enable(ep));

	FT_TRY(fi_recv(from->ep, from->rx, INJECTED, from->desc, FI_ADDR_UNSPEC, &in));
	deadline = ft_now_ms() + FT_TIMEOUT_MS;
	do
		ret = fi_inject(ep, from->tx, INJECTED, from->peer[from->index]);
	while (ret == -FI_EAGAIN && ft_now_ms() < deadline);
	FT_TRY(ret);
	FT_TRY(ft_await(&in));
	FT_TRY(fi_close(&ep->fid));
	FT_TRY(fi_close(&cq->fid));
	return received(from, from->rx, INJECTED, seed);
}

int counters(struct ft_node *from, struct ft_node *to)
{
	uint64_t sent = fi_cntr_read(from->sent), arrived = fi_cntr_read(to->received);
	fi_addr_t peer = from->peer[to->index];
	struct ft_op write = { 0 }, read = { 0 };

	FT_TRY(one_message(from, to));
	FT_NODE_POST(fi_write(from->ep, from->tx, EAGER, from->desc, peer, (uintptr_t)to->rx,
			      to->key, &write));
	FT_NODE_POST(fi_read(from->ep, from->rx + EAGER, EAGER, from->desc, peer, (uintptr_t)to->tx,
			     to->key, &read));
	FT_TRY(fi_cntr_wait(from->sent, sent + 3, FT_TIMEOUT_MS));
	FT_TRY(ft_await(&write));
	FT_TRY(ft_await(&read));
	FT_EXPECT(fi_cntr_read(from->sent) == sent + 3 && !fi_cntr_readerr(from->sent));
	FT_EXPECT(fi_cntr_read(to->received) == arrived + 1);
	return 0;
}

struct task {
	int (*run)(struct task *task);
	struct ft_node *from, *to;
	size_t number;
	pthread_t thread;
	int result;
};

static void *run_task(void *argument)
{
	struct task *task = argument;

	task->result = task->run(task);
	return NULL;
}

static int join(struct task *task)
{
	FT_EXPECT(!pthread_join(task->thread, NULL));
	return task->result;
}

/* Each of these waits on @node alone, and has to be woken long before its time is up. */
static int wait_by_sread(struct ft_node *node, const struct ft_op *op)
{
	FT_TRY(ft_reap(node, FT_TIMEOUT_MS));
	FT_EXPECT(op->is_done && !op->error);
	return 0;
}

static int wait_by_descriptor(struct ft_node *node, const struct ft_op *op)
{
	int64_t deadline = ft_now_ms() + FT_TIMEOUT_MS;
	struct pollfd waiter = { .events = POLLIN };
	struct fid *queue = &node->cq->fid;

	FT_TRY(fi_control(queue, FI_GETWAIT, &waiter.fd));
	for (;;) {
		FT_TRY(ft_reap(node, 0));
		if (op->is_done)
			return -op->error;
		FT_EXPECT(ft_now_ms() < deadline);
		if (!fi_trywait(node->fabric, &queue, 1))
			FT_EXPECT(poll(&waiter, 1, FT_TIMEOUT_MS));
	}
}

static int receive_late(struct task *task)
{
	struct ft_node *to = task->to;
	struct ft_op in = { 0 };

	usleep(LATE_US);
	FT_TRY(fi_recv(to->ep, to->rx, RENDEZVOUS, to->desc, FI_ADDR_UNSPEC, &in));
	return wait_by_sread(to, &in);
}

/* A message this large completes only once its receiver has fetched it, so the sender sleeps. */
int blocking_waits(struct ft_node *from, struct ft_node *to)
{
	int (*const waits[])(struct ft_node *, const struct ft_op *) = { wait_by_sread,
									 wait_by_descriptor };

	for (size_t i = 0; i < ARRAY_SIZE(waits); i++) {
		struct task receiver = { .run = receive_late, .to = to };
		int64_t start = ft_now_ms();
		uint64_t seed = fill(from->tx, RENDEZVOUS);
		struct ft_op out = { 0 };
		int ret;

		FT_NODE_POST(fi_send(from->ep, from->tx, RENDEZVOUS, from->desc,
				     from->peer[to->index], &out));
		FT_EXPECT(!pthread_create(&receiver.thread, NULL, run_task, &receiver));
		ret = waits[i](from, &out);
		FT_TRY(join(&receiver));
		FT_TRY(ret);
		FT_EXPECT(ft_now_ms() - start < FT_TIMEOUT_MS);
		FT_TRY(received(to, to->rx, RENDEZVOUS, seed));
	}
	return 0;
}

static int send_rounds(struct task *task)
{
	struct ft_node *from = task->from;
	uint8_t *tx = from->tx + task->number * EAGER;

	for (size_t round = 0; round < ROUNDS; round++) {
		struct ft_node *to = &ft_nodes[(task->number + round) % (size_t)ft_node_count];
		uint8_t *rx = to->rx + task->number * EAGER;
		struct ft_op out = { 0 }, in = { 0 };
		uint64_t seed = fill(tx, EAGER);

		FT_TRY(fi_trecv(to->ep, rx, EAGER, to->desc, to->peer[from->index], task->number, 0,
				&in));
		FT_NODE_POST(fi_tsend(from->ep, tx, EAGER, from->desc, from->peer[to->index],
				      task->number, &out));
		FT_TRY(ft_await(&out));
		FT_TRY(ft_await(&in));
		FT_TRY(received(to, rx, EAGER, seed));
	}
	return 0;
}

static int insert_strangers(struct task *task)
{
	struct sockaddr_storage name = task->to->name;
	fi_addr_t added[STRANGERS];

	for (uint16_t i = 0; i < STRANGERS; i++) {
		((struct sockaddr_in *)&name)->sin_port = htons(2000 + i);
		FT_EXPECT(fi_av_insert(task->from->av, &name, 1, &added[i], 0, NULL) == 1);
	}
	return fi_av_remove(task->from->av, added, STRANGERS, 0);
}

/* Several send from one endpoint to all nodes, while one more fills its address vector. */
int threads(struct ft_node *from, struct ft_node *to)
{
	struct task tasks[THREADS + 1];
	int ret = 0;

	for (size_t i = 0; i <= THREADS; i++) {
		tasks[i] = (struct task){ .run = i < THREADS ? send_rounds : insert_strangers,
					  .from = from,
					  .to = to,
					  .number = i };
		if (pthread_create(&tasks[i].thread, NULL, run_task, &tasks[i]))
			abort();
	}
	for (size_t i = 0; i <= THREADS; i++)
		if (join(&tasks[i]))
			ret = -FI_EOTHER;
	return ret;
}
