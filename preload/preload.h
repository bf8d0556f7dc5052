/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the recorder and the pin library share, and the recorder's own parts. */
#ifndef PRELOAD_H
#define PRELOAD_H

#include <errno.h>
#include <infiniband/verbs.h>

#include "model/record.h"
#include "model/tally.h"

#define PRELOAD_EXPORT __attribute__((visibility("default")))

/* real.c */
void *preload_find(_Atomic(void *) *cache, const char *library, const char *name,
		   const char *version);
bool preload_is_code_of(const void *address, const char *library);
/* The function that the program would have got, or NULL. */
#define PRELOAD_REAL(library, name, version)                                       \
	({                                                                         \
		static _Atomic(void *) cache;                                      \
		(__typeof__(name) *)preload_find(&cache, library, #name, version); \
	})
#define REAL_VERBS(name) PRELOAD_REAL("libibverbs", name, "IBVERBS_1.1")
#define REAL_CM(name) PRELOAD_REAL("librdmacm", name, "RDMACM_1.0")

/* NULL if it cannot be mapped. Call it with cancellation off. */
struct record_ring *preload_ring(void);
/* records.c: none of these changes errno, or is a cancellation point. */
const char *preload_records_path(void);
/* @context may be NULL. */
struct record preload_record(enum record_kind kind, const struct ibv_context *context);
void preload_send(const struct record *record);
/* Around a call that makes a PD or a QP. */
struct device_tally *preload_tally_begin(const struct ibv_context *context);
void preload_tally_end(struct device_tally *device, enum tally_kind kind, bool is_made);
/* Something could not be recorded, so the record is not complete. */
void preload_lose(void);
void preload_record_hidden(const struct ibv_context *context);
/* Fills in the two GIDs and the LID that @attr gives. */
void preload_describe_path(struct record *record, struct ibv_context *context,
			   const struct ibv_ah_attr *attr);

/* qps.c: the process's QPs. Each of these leaves errno as it is. */
void preload_qp_made(struct ibv_qp *qp, const void *caller);
void preload_qp_set_role(struct ibv_qp *qp, enum cm_role role);
void preload_qp_modified(struct ibv_qp *qp, const struct ibv_qp_attr *attr, int mask,
			 bool may_vanish);
/* Records what the QP has moved, while its sequence numbers can still be read. */
void preload_qp_closing(struct ibv_qp *qp, bool for_good);
int preload_qp_port(const struct ibv_qp *qp);
void preload_qp_joined(struct ibv_qp *qp);
void preload_context_closing(const struct ibv_context *context);

/* faults.c: these leave errno as it is. */
void preload_check_path_mtu(const struct ibv_qp *qp, int port, enum ibv_mtu path_mtu);
/* A control call, and what it was about. Only the name is needed. */
struct preload_call {
	const char *name;
	struct ibv_context *context;
	int port;
	const struct ibv_ah_attr *vector;
	const struct sockaddr *local, *remote;
	int protocol, rejection;
};

/* @error is 0 for a call that has succeeded. */
void preload_call_ended(int error, struct preload_call call);
/* The same, for a wrapper whose call has returned @object. */
#define PRELOAD_MADE(object, ...) \
	preload_call_ended((object) ? 0 : errno ?: EIO, (struct preload_call){ __func__, __VA_ARGS__ })

/* cm.c: who made the wrapped call to librdmacm that this thread is in, or NULL if it is in none. */
const void *preload_cm_caller(void);

static inline bool preload_is_iwarp(const struct ibv_context *context)
{
	return context && context->device->transport_type == IBV_TRANSPORT_IWARP;
}

#endif
