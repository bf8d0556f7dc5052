/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Following QPs from their first state to their last. Sequence numbers tell what they moved. */
#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <time.h>

#include "../preload.h"

#define EXIT_WAIT_S 2
#define REMOTE_CHANGES (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)

struct followed_qp {
	struct ibv_qp *qp; /* NULL once its context has closed */
	const struct ibv_qp *key;
	uint32_t number;
	bool may_vanish; /* its program goes round the wrappers, and may destroy it unseen */
	bool is_owed;	 /* `run` knows that it was made, and not yet what became of it */
	bool is_of_libfabric, allows_writes;
	enum cm_role role;
	uint8_t port;
	bool was_initialised, was_ready, is_open, may_send;
	uint32_t peer, first_send_psn, first_receive_psn;
};

/* It checks for errors, since a signal handler may call exit() while its thread has the lock. */
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static void *tree;
/* Whose QPs a walk closes, or NULL for all. twalk_r() came with glibc 2.30. */
static const struct ibv_context *closing;

struct entry_state {
	int error, cancel_state;
};

/* The parent goes on answering for the QPs that it has. */
static void forget_in_child(void)
{
	lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
	tree = NULL;
}

static void prepare_for_forks(void)
{
	pthread_atfork(NULL, NULL, forget_in_child);
}

static struct entry_state enter(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct entry_state state = { .error = errno };

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state.cancel_state);
	pthread_once(&once, prepare_for_forks);
	pthread_mutex_lock(&lock);
	return state;
}

static void leave(struct entry_state state)
{
	pthread_mutex_unlock(&lock);
	pthread_setcancelstate(state.cancel_state, NULL);
	errno = state.error;
}

static int compare(const void *left, const void *right)
{
	uintptr_t a = (uintptr_t)((const struct followed_qp *)left)->key;
	uintptr_t b = (uintptr_t)((const struct followed_qp *)right)->key;

	return (a > b) - (a < b);
}

static struct followed_qp *find(const struct ibv_qp *qp)
{
	struct followed_qp **node = tfind(&(struct followed_qp){ .key = qp }, &tree, compare);

	return node ? *node : NULL;
}

static struct followed_qp *follow(struct ibv_qp *qp)
{
	struct followed_qp *followed = find(qp);

	if (!followed) {
		followed = calloc(1, sizeof(*followed));
		if (followed)
			followed->key = qp;
		if (!followed || !tsearch(followed, &tree, compare)) {
			free(followed);
			preload_lose();
			return NULL;
		}
	}
	if (!followed->qp || followed->number != qp->qp_num)
		*followed = (struct followed_qp){
			.qp = qp,
			.key = qp,
			.number = qp->qp_num,
			.port = 1,
		};
	return followed;
}

static struct record record_for(const struct followed_qp *followed, enum record_kind kind)
{
	struct record record = preload_record(kind, followed->qp->context);

	record.port = followed->port;
	record.cm_role = followed->role;
	record.qp_number = followed->qp->qp_num;
	record.only_reads = followed->qp->qp_type == IBV_QPT_RC && !followed->allows_writes;
	return record;
}

/* A QP for which this is never sent may have connected unseen, so the record is not complete. */
static void record_known(struct followed_qp *followed)
{
	struct record record = record_for(followed, RECORD_QP_KNOWN);

	if (followed->is_owed)
		preload_send(&record);
	followed->is_owed = false;
}

static void record_ready(struct followed_qp *followed, const struct ibv_qp_attr *attr, int mask)
{
	enum ibv_qp_type type = followed->qp->qp_type;
	struct record record =
		record_for(followed, type == IBV_QPT_UD ? RECORD_DATAGRAM_QP : RECORD_CONNECTED);

	if (type != IBV_QPT_UD) {
		/* DC names its peer in each post, and a raw packet QP writes its own headers. */
		if (type == IBV_QPT_DRIVER || !(mask & IBV_QP_AV) || !(mask & IBV_QP_DEST_QPN)) {
			preload_record_hidden(followed->qp->context);
			return;
		}
		record.remote_qp_number = followed->peer = attr->dest_qp_num;
		preload_describe_path(&record, followed->qp->context, &attr->ah_attr);
	}
	followed->is_open = followed->was_ready = true;
	followed->may_send = false;
	followed->first_receive_psn = mask & IBV_QP_RQ_PSN ? attr->rq_psn & PSN_MASK : 0;
	record.receive_psn = followed->first_receive_psn;
	preload_send(&record);
	record_known(followed);
}

static bool query(struct ibv_qp *qp, struct ibv_qp_attr *attr)
{
	__typeof__(ibv_query_qp) *query_qp = REAL_VERBS(ibv_query_qp);
	struct ibv_qp_init_attr init;

	return query_qp &&
	       !query_qp(qp, attr, IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_RQ_PSN | IBV_QP_DEST_QPN,
			 &init);
}

static bool is_ready(enum ibv_qp_state state)
{
	return state >= IBV_QPS_RTR && state < IBV_QPS_ERR;
}

/* For a QP that the recorder never saw become ready. The kernel knows whether it did. */
static bool record_if_unused(struct ibv_qp *qp)
{
	struct record record = preload_record(RECORD_UNUSED_QP, qp->context);
	struct ibv_qp_attr attr = { .qp_state = qp->state };
	bool is_unused = query(qp, &attr) && !attr.dest_qp_num && !attr.sq_psn;

	/* iWARP has no such numbers, and older siw gives RESET for every state. */
	if (preload_is_iwarp(qp->context))
		return is_unused && attr.qp_state == IBV_QPS_INIT;
	record.qp_number = qp->qp_num;
	if (is_ready(attr.qp_state))
		preload_record_hidden(qp->context);
	else if (is_unused)
		preload_send(&record);
	return is_unused;
}

static void record_closed(struct followed_qp *followed)
{
	struct record record = record_for(followed, RECORD_CLOSED);
	bool is_datagram = followed->qp->qp_type == IBV_QPT_UD;
	struct ibv_qp_attr attr = { 0 };

	/* libfabric makes QPs only to learn the device's limits, and connects none unseen. */
	if (!followed->was_ready && (record_if_unused(followed->qp) || followed->is_of_libfabric))
		record_known(followed);
	if (!followed->is_open)
		return;
	followed->is_open = false;
	record.has_counts = query(followed->qp, &attr);
	if (!is_datagram && attr.dest_qp_num && attr.dest_qp_num != followed->peer)
		preload_record_hidden(followed->qp->context); /* it was given another peer unseen */
	if (followed->may_send)
		record.sent = (attr.sq_psn - followed->first_send_psn) & PSN_MASK;
	if (!is_datagram)
		record.received = (attr.rq_psn - followed->first_receive_psn) & PSN_MASK;
	preload_send(&record);
}

void preload_qp_made(struct ibv_qp *qp, const void *caller)
{
	struct record record = preload_record(RECORD_QP_MADE, qp->context);
	/* If librdmacm seems to be the caller, the program got there by dlsym. */
	bool may_vanish = preload_is_code_of(caller, "librdmacm");
	bool is_of_libfabric = preload_is_code_of(caller, "libfabric") ||
			       preload_is_code_of(caller, "libverbs-fi");
	struct entry_state state = enter();
	struct followed_qp *followed = find(qp);

	/* An earlier QP at this address was destroyed unseen. */
	if (followed)
		followed->qp = NULL;
	followed = follow(qp);
	if (followed) {
		followed->is_owed = true;
		followed->may_vanish = may_vanish;
		followed->is_of_libfabric = is_of_libfabric;
		preload_send(&record);
	}
	leave(state);
}

void preload_qp_joined(struct ibv_qp *qp)
{
	struct entry_state state = enter();
	struct followed_qp *followed = follow(qp);

	if (followed) {
		struct record record = record_for(followed, RECORD_JOINED);

		preload_send(&record);
	}
	leave(state);
}

int preload_qp_port(const struct ibv_qp *qp)
{
	struct entry_state state = enter();
	const struct followed_qp *followed = find(qp);
	int port = followed ? followed->port : 1;

	leave(state);
	return port;
}

void preload_qp_set_role(struct ibv_qp *qp, enum cm_role role)
{
	struct entry_state state = enter();
	struct followed_qp *followed = follow(qp);

	if (followed)
		followed->role = role;
	/* There the wrapper of librdmacm has recorded the connection. */
	if (followed && preload_is_iwarp(qp->context)) {
		followed->was_ready = true;
		record_known(followed);
	}
	leave(state);
}

void preload_qp_modified(struct ibv_qp *qp, const struct ibv_qp_attr *attr, int mask,
			 bool may_vanish)
{
	struct entry_state state = enter();
	struct followed_qp *followed = follow(qp);

	if (followed) {
		if ((mask & IBV_QP_STATE) && attr->qp_state == IBV_QPS_INIT &&
		    !followed->was_initialised) {
			followed->was_initialised = true;
			followed->may_vanish |= may_vanish;
		}
		if (mask & IBV_QP_ACCESS_FLAGS)
			followed->allows_writes |= (attr->qp_access_flags & REMOTE_CHANGES) != 0;
		if ((mask & IBV_QP_PORT) && !followed->is_open)
			followed->port = attr->port_num;
		if ((mask & IBV_QP_STATE) && attr->qp_state == IBV_QPS_RTR)
			record_ready(followed, attr, mask);
		else if (followed->is_open && (mask & (IBV_QP_AV | IBV_QP_ALT_PATH)))
			preload_record_hidden(qp->context); /* its path can now be another */
		if (mask & IBV_QP_SQ_PSN) {
			followed->may_send = true;
			followed->first_send_psn = attr->sq_psn & PSN_MASK;
		}
	}
	leave(state);
}

void preload_qp_closing(struct ibv_qp *qp, bool for_good)
{
	struct entry_state state = enter();
	struct followed_qp *followed = find(qp);

	if (followed && followed->qp)
		record_closed(followed);
	else
		record_if_unused(qp);
	if (followed && for_good) {
		tdelete(followed, &tree, compare);
		free(followed);
	}
	leave(state);
}

/* Entries stay, since a tree cannot be changed while it is walked. */
static void close_if_of(const void *node, VISIT visit, int depth)
{
	struct followed_qp *followed = *(struct followed_qp *const *)node;

	if ((visit != postorder && visit != leaf) || !followed->qp || followed->may_vanish ||
	    (closing && followed->qp->context != closing))
		return;
	record_closed(followed);
	if (closing)
		followed->qp = NULL;
}

void preload_context_closing(const struct ibv_context *context)
{
	struct entry_state state = enter();

	closing = context;
	twalk(tree, close_if_of);
	leave(state);
}

/* Many programs end with their connections open. */
__attribute__((destructor)) static void close_all(void)
{
	struct timespec deadline = { .tv_sec = time(NULL) + EXIT_WAIT_S };

	if (pthread_mutex_timedlock(&lock, &deadline))
		return;
	closing = NULL;
	twalk(tree, close_if_of);
	pthread_mutex_unlock(&lock);
}
