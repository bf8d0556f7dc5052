/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The wrappers of libibverbs. librdmacm's own calls come through them too. */
#include <errno.h>
#include <stdlib.h>

#include "../preload.h"

/* The commands of mlx5's firmware that make a queue which can send or be sent to. */
#define MLX5_CREATE_QP 0x500
#define MLX5_CREATE_DCT 0x710
#define MLX5_CREATE_SQ 0x904

struct opened_context {
	const struct ibv_context *context;
	__typeof__(ibv_create_qp_ex) *create_qp_ex;
	struct opened_context *next;
};

static void record_made(enum record_kind kind, const struct ibv_context *context)
{
	struct record record = preload_record(kind, context);

	preload_send(&record);
}

static const void *caller_or(const void *return_address)
{
	return preload_cm_caller() ?: return_address;
}

/* Contexts and their own create_qp_ex. The list only grows, so it needs no lock. */
static _Atomic(struct opened_context *) contexts;

static struct opened_context *find_context(const struct ibv_context *context)
{
	struct opened_context *opened = contexts;

	while (opened && opened->context != context)
		opened = opened->next;
	return opened;
}

static struct ibv_qp *create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr)
{
	struct device_tally *tally = preload_tally_begin(context);
	struct ibv_qp *qp = find_context(context)->create_qp_ex(context, attr);

	preload_tally_end(tally, TALLY_QPS, qp);
	PRELOAD_MADE(qp, context);
	if (qp)
		preload_qp_made(qp, caller_or(__builtin_return_address(0)));
	return qp;
}

/* ibv_create_qp_ex is an inline function that calls through the context. */
static void wrap_create_qp_ex(struct ibv_context *context)
{
	struct verbs_context *extended = verbs_get_ctx_op(context, create_qp_ex);
	struct opened_context *opened = find_context(context);

	if (!extended || extended->create_qp_ex == create_qp_ex)
		return;
	if (!opened) {
		opened = malloc(sizeof(*opened));
		if (!opened) {
			preload_lose();
			return;
		}
		*opened = (struct opened_context){ context, .next = contexts };
		while (!atomic_compare_exchange_weak(&contexts, &opened->next, opened))
			continue;
	}
	opened->create_qp_ex = extended->create_qp_ex;
	extended->create_qp_ex = create_qp_ex;
}

PRELOAD_EXPORT struct ibv_context *ibv_open_device(struct ibv_device *device)
{
	__typeof__(ibv_open_device) *real = REAL_VERBS(ibv_open_device);
	struct ibv_context *context = real ? real(device) : NULL;

	/* No context can stand for a device that did not open. */
	PRELOAD_MADE(context, &(struct ibv_context){ .device = device });
	if (context) {
		wrap_create_qp_ex(context);
		record_made(RECORD_OPENED, context);
	}
	return context;
}

PRELOAD_EXPORT struct ibv_pd *ibv_alloc_pd(struct ibv_context *context)
{
	__typeof__(ibv_alloc_pd) *real = REAL_VERBS(ibv_alloc_pd);
	struct device_tally *tally = preload_tally_begin(context);
	struct ibv_pd *pd = real ? real(context) : NULL;

	preload_tally_end(tally, TALLY_PDS, pd);
	PRELOAD_MADE(pd, context);
	if (pd)
		record_made(RECORD_PD, context);
	return pd;
}

/* These three are wrapped only for their failures. */
PRELOAD_EXPORT struct ibv_mr *(ibv_reg_mr)(struct ibv_pd *pd, void *addr, size_t length, int access)
{
	__typeof__(ibv_reg_mr) *real = REAL_VERBS(ibv_reg_mr);
	struct ibv_mr *mr = real ? real(pd, addr, length, access) : NULL;

	PRELOAD_MADE(mr, pd->context);
	return mr;
}

PRELOAD_EXPORT struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *addr, size_t length,
					       uint64_t iova, unsigned int access)
{
	__typeof__(ibv_reg_mr_iova2) *real =
		PRELOAD_REAL("libibverbs", ibv_reg_mr_iova2, "IBVERBS_1.8");
	struct ibv_mr *mr = real ? real(pd, addr, length, iova, access) : NULL;

	PRELOAD_MADE(mr, pd->context);
	return mr;
}

PRELOAD_EXPORT struct ibv_cq *ibv_create_cq(struct ibv_context *context, int cqe, void *cq_context,
					    struct ibv_comp_channel *channel, int comp_vector)
{
	__typeof__(ibv_create_cq) *real = REAL_VERBS(ibv_create_cq);
	struct ibv_cq *cq = real ? real(context, cqe, cq_context, channel, comp_vector) : NULL;

	PRELOAD_MADE(cq, context);
	return cq;
}

PRELOAD_EXPORT struct ibv_qp *ibv_create_qp(struct ibv_pd *pd,
					    struct ibv_qp_init_attr *qp_init_attr)
{
	__typeof__(ibv_create_qp) *real = REAL_VERBS(ibv_create_qp);
	struct device_tally *tally = preload_tally_begin(pd->context);
	struct ibv_qp *qp = real ? real(pd, qp_init_attr) : NULL;

	preload_tally_end(tally, TALLY_QPS, qp);
	PRELOAD_MADE(qp, pd->context);
	if (qp)
		preload_qp_made(qp, caller_or(__builtin_return_address(0)));
	return qp;
}

/* Ending a QP is how a program tidies up after a failure, and cancels none. */
static int end_modifying(struct ibv_qp *qp, const struct ibv_qp_attr *attr, int mask, int error)
{
	if (!(mask & IBV_QP_STATE) ||
	    (attr->qp_state != IBV_QPS_RESET && attr->qp_state != IBV_QPS_ERR))
		preload_call_ended(
			error < 0 ? errno : error,
			(struct preload_call){ "ibv_modify_qp", qp->context,
					       error ? preload_qp_port(qp) : 0,
					       mask & IBV_QP_AV ? &attr->ah_attr : NULL });
	return error;
}

PRELOAD_EXPORT int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask)
{
	__typeof__(ibv_modify_qp) *real = REAL_VERBS(ibv_modify_qp);
	enum ibv_qp_state state = attr_mask & IBV_QP_STATE ? attr->qp_state : IBV_QPS_UNKNOWN;
	const void *caller = caller_or(__builtin_return_address(0));
	int ret;

	if (!real)
		return ENOSYS;
	/* iWARP's peer shows in librdmacm alone, and dlsym is a way round its wrappers. */
	if (preload_is_iwarp(qp->context)) {
		if (state >= IBV_QPS_INIT && state <= IBV_QPS_RTS && !preload_cm_caller())
			preload_record_hidden(qp->context);
		return end_modifying(qp, attr, attr_mask, real(qp, attr, attr_mask));
	}

	if (state == IBV_QPS_RESET || state == IBV_QPS_ERR)
		preload_qp_closing(qp, false);
	/* Before the call, which a card may refuse. rdma_cm takes the port's own MTU. */
	if ((attr_mask & IBV_QP_PATH_MTU) && !preload_cm_caller())
		preload_check_path_mtu(qp, preload_qp_port(qp), attr->path_mtu);
	ret = end_modifying(qp, attr, attr_mask, real(qp, attr, attr_mask));
	/* If librdmacm made the first call to be seen, the program got there by dlsym. */
	if (!ret)
		preload_qp_modified(qp, attr, attr_mask,
				    state == IBV_QPS_INIT &&
					    preload_is_code_of(caller, "librdmacm"));
	return ret;
}

PRELOAD_EXPORT int ibv_destroy_qp(struct ibv_qp *qp)
{
	__typeof__(ibv_destroy_qp) *real = REAL_VERBS(ibv_destroy_qp);

	if (!real)
		return ENOSYS;
	preload_qp_closing(qp, true);
	return real(qp);
}

PRELOAD_EXPORT int ibv_attach_mcast(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid)
{
	__typeof__(ibv_attach_mcast) *real = REAL_VERBS(ibv_attach_mcast);
	int ret = real ? real(qp, gid, lid) : ENOSYS;

	preload_call_ended(ret, (struct preload_call){ __func__, qp->context });
	if (!ret)
		preload_qp_joined(qp);
	return ret;
}

PRELOAD_EXPORT int ibv_close_device(struct ibv_context *context)
{
	__typeof__(ibv_close_device) *real = REAL_VERBS(ibv_close_device);

	if (!real)
		return -1;
	preload_context_closing(context);
	return real(context);
}

static void record_address_handle(struct ibv_context *context, const struct ibv_ah_attr *attr)
{
	struct record record = preload_record(RECORD_ADDRESS_HANDLE, context);

	record.port = attr->port_num;
	preload_describe_path(&record, context, attr);
	preload_send(&record);
}

PRELOAD_EXPORT struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	__typeof__(ibv_create_ah) *real = REAL_VERBS(ibv_create_ah);
	struct ibv_ah *ah = real ? real(pd, attr) : NULL;

	PRELOAD_MADE(ah, pd->context, .vector = attr);
	if (ah)
		record_address_handle(pd->context, attr);
	return ah;
}

/* Some builds of libibverbs bind their inner calls directly. A second record does no harm. */
PRELOAD_EXPORT struct ibv_ah *ibv_create_ah_from_wc(struct ibv_pd *pd, struct ibv_wc *wc,
						    struct ibv_grh *grh, uint8_t port_num)
{
	__typeof__(ibv_create_ah_from_wc) *real = REAL_VERBS(ibv_create_ah_from_wc);
	__typeof__(ibv_init_ah_from_wc) *describe = REAL_VERBS(ibv_init_ah_from_wc);
	struct ibv_ah *ah = real ? real(pd, wc, grh, port_num) : NULL;
	struct ibv_ah_attr attr;
	int error = errno;

	PRELOAD_MADE(ah, pd->context, port_num);
	if (ah && describe && !describe(pd->context, port_num, wc, grh, &attr))
		record_address_handle(pd->context, &attr);
	else if (ah)
		preload_record_hidden(pd->context);
	errno = error;
	return ah;
}

/* DEVX makes QPs by firmware commands, which neither libibverbs nor RDMA netlink knows of. */
PRELOAD_EXPORT void *mlx5dv_devx_obj_create(struct ibv_context *context, const void *in,
					    size_t inlen, void *out, size_t outlen);

void *mlx5dv_devx_obj_create(struct ibv_context *context, const void *in, size_t inlen, void *out,
			     size_t outlen)
{
	__typeof__(mlx5dv_devx_obj_create) *real =
		PRELOAD_REAL("libmlx5", mlx5dv_devx_obj_create, "MLX5_1.7");
	const uint8_t *command = in;
	int opcode = command && inlen >= 2 ? command[0] << 8 | command[1] : 0;

	if (opcode == MLX5_CREATE_QP || opcode == MLX5_CREATE_DCT || opcode == MLX5_CREATE_SQ)
		preload_record_hidden(context);
	return real ? real(context, in, inlen, out, outlen) : NULL;
}
