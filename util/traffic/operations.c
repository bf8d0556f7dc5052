/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "traffic/operations.h"

#include <infiniband/verbs.h>
#include <rdma/fi_atomic.h>
#include <rdma/fi_rma.h>
#include <string.h>

#include "observe/observe.h"
#include "traffic/worker.h"

static ssize_t post_last_rma(const struct target *t, size_t offset, void *context, bool reads)
{
	struct iovec local = { t->local + offset, t->size };
	struct fi_rma_iov remote = { t->remote + offset, t->size, t->key };
	void *descriptor = t->descriptor;
	struct fi_msg_rma message = { &local, &descriptor, 1, 0, &remote, 1, context, 0 };

	return reads ? fi_readmsg(t->ep, &message, FI_COMPLETION)
		     : fi_writemsg(t->ep, &message, FI_COMPLETION);
}

static ssize_t post_last_send(const struct target *t, size_t offset, void *context)
{
	struct iovec local = { t->local + offset, t->size };
	void *descriptor = t->descriptor;
	struct fi_msg message = { &local, &descriptor, 1, 0, context, 0 };

	return fi_sendmsg(t->ep, &message, FI_COMPLETION);
}

static ssize_t post_write(const struct target *t, size_t offset, void *context)
{
	if (context)
		return post_last_rma(t, offset, context, false);
	return fi_write(t->ep, t->local + offset, t->size, t->descriptor, 0, t->remote + offset,
			t->key, NULL);
}

static ssize_t post_read(const struct target *t, size_t offset, void *context)
{
	if (context)
		return post_last_rma(t, offset, context, true);
	return fi_read(t->ep, t->local + offset, t->size, t->descriptor, 0, t->remote + offset,
		       t->key, NULL);
}

static ssize_t post_send(const struct target *t, size_t offset, void *context)
{
	if (context)
		return post_last_send(t, offset, context);
	return fi_send(t->ep, t->local + offset, t->size, t->descriptor, 0, NULL);
}

/*
 * For an operand, verbs 1.17 takes the address of its buffer, or the message's unused destination;
 * later releases take the buffer's value. With a token, which holds its own address, all agree.
 */
static ssize_t post_atomic(const struct target *t, size_t offset, void *context, uint64_t *operand,
			   uint64_t *expected)
{
	struct fi_ioc value = { operand, 1 }, compare = { expected, 1 },
		      result = { t->local + offset, 1 };
	struct fi_rma_ioc word = { t->remote, 1, t->key };
	void *descriptor = t->descriptor;
	struct fi_msg_atomic message = { &value,    &descriptor,
					 1,	    *operand,
					 &word,	    1,
					 FI_UINT64, expected ? FI_CSWAP : FI_SUM,
					 context,   0 };
	uint64_t flags = context ? FI_COMPLETION : 0;

	if (expected)
		return fi_compare_atomicmsg(t->ep, &message, &compare, &descriptor, 1, &result,
					    &descriptor, 1, flags);
	return fi_fetch_atomicmsg(t->ep, &message, &result, &descriptor, 1, flags);
}

static ssize_t post_fetch_add(const struct target *t, size_t offset, void *context)
{
	return post_atomic(t, offset, context, t->tokens, NULL);
}

static uint64_t sum_after(const uint64_t *tokens, uint64_t count)
{
	return count * tokens[0];
}

/* Each swap succeeds only if the one before it has. */
static ssize_t post_compare_swap(const struct target *t, size_t offset, void *context)
{
	uint64_t count = t->sequence + offset / ATOMIC_BYTES;

	return post_atomic(t, offset, context, &t->tokens[(count + 1) % WORKER_TOKENS],
			   &t->tokens[count % WORKER_TOKENS]);
}

static uint64_t token_after(const uint64_t *tokens, uint64_t count)
{
	return tokens[count % WORKER_TOKENS];
}

/* One loop for each operation, on a copy of the target, leaves a message only its own call. */
#define POST_BATCH(name, post_one)                                                     \
	static ssize_t name(const struct target *target, size_t offset, size_t *left,  \
			    void *context)                                             \
	{                                                                              \
		const struct target copy = *target;                                    \
		size_t count = *left;                                                  \
		ssize_t ret = 0;                                                       \
                                                                                       \
		for (; count > 1 && !(ret = (post_one)(&copy, offset, NULL)); count--) \
			offset += copy.size;                                           \
		if (!ret)                                                              \
			ret = (post_one)(target, offset, context);                     \
		*left = ret ? count : 0;                                               \
		return ret;                                                            \
	}

POST_BATCH(post_writes, post_write)
POST_BATCH(post_reads, post_read)
POST_BATCH(post_sends, post_send)
POST_BATCH(post_fetch_adds, post_fetch_add)
POST_BATCH(post_compare_swaps, post_compare_swap)

const struct operation_row operations[OPERATIONS] = {
	[OP_WRITE] = { "write", .lands_unseen = true, .post = post_writes },
	[OP_READ] = { "read", .pulls = true, .post = post_reads },
	[OP_SEND] = { "send", .needs_receives = true, .post = post_sends },
	[OP_FETCH_ADD] = { "fetch_add", .post = post_fetch_adds, .word_after = sum_after },
	[OP_COMPARE_SWAP] = { "compare_swap", .post = post_compare_swaps,
			      .word_after = token_after },
};

ssize_t operations_post_receives(const struct target *target, size_t offset, size_t *left,
				 void *context)
{
	const struct target copy = *target;
	uint8_t *buffer = copy.local + offset;
	size_t count = *left;
	ssize_t ret = 0;

	for (; count && !(ret = fi_recv(copy.ep, buffer, copy.size, copy.descriptor, 0, context));
	     count--)
		buffer += copy.size;
	*left = count;
	return ret;
}

bool operations_has_atomics(const struct rig_port *port)
{
	struct ibv_context *context = rig_open_device(port, NULL);
	struct ibv_device_attr attr = { .atomic_cap = IBV_ATOMIC_NONE };

	if (!context)
		return false;
	ibv_query_device(context, &attr);
	ibv_close_device(context);
	return attr.atomic_cap != IBV_ATOMIC_NONE;
}
