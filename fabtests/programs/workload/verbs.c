/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Connections and datagrams by plain verbs, on RoCE. */
#include <rdma/ib_user_verbs.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

#include "workload.h"

#define GIDS_SEARCHED 8
#define LIMIT_MS 20000
/* A member of a group gets the datagrams of other steps too. */
#define DATAGRAM_BYTES 1024
#define QKEY 0x1111
/* The sequence numbers end at 0 after one packet, and wrap during a longer message. */
#define FIRST_PSN 0xffffff
#define MULTICAST_QPN 0xffffff

/* 224.0.0.1, which the IP stack takes in without being asked. The ends must be IPv4. */
static const union ibv_gid group = { .raw = { [10] = 0xff, 0xff, 224, 0, 0, 1 } };

struct end {
	struct ibv_context *context;
	union ibv_gid gid;
	int gid_index;
};

static struct end open_end(const struct sockaddr_storage *address)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);
	struct end end = { .gid.raw = { [10] = 0xff, 0xff } };
	union ibv_gid gid;

	if (address->ss_family == AF_INET)
		memcpy(end.gid.raw + 12, &((const struct sockaddr_in *)address)->sin_addr, 4);
	else
		memcpy(end.gid.raw, &((const struct sockaddr_in6 *)address)->sin6_addr, 16);
	for (struct ibv_device **device = devices; device && *device; device++) {
		end.context = ibv_open_device(*device);
		MUST(end.context);
		for (end.gid_index = 0; end.gid_index < GIDS_SEARCHED; end.gid_index++) {
			if (!ibv_query_gid(end.context, 1, end.gid_index, &gid) &&
			    !memcmp(gid.raw, end.gid.raw, sizeof(gid.raw))) {
				ibv_free_device_list(devices);
				return end;
			}
		}
		ibv_close_device(end.context);
	}
	die("finding a device with that address");
}

static struct ibv_ah_attr path(const struct end *from, const struct end *to)
{
	return (struct ibv_ah_attr){
		.grh = { .dgid = to->gid, .sgid_index = (uint8_t)from->gid_index, .hop_limit = 1 },
		.is_global = 1,
		.port_num = 1
	};
}

/* The kernel's own command, as libibverbs would write it. No library takes part. */
static int modify_by_system_call(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask)
{
	struct {
		struct ib_uverbs_cmd_hdr header;
		struct ib_uverbs_modify_qp command;
	} request = {
		{ IB_USER_VERBS_CMD_MODIFY_QP, sizeof(request) / 4 },
		{
			.dest = { .sgid_index = attr->ah_attr.grh.sgid_index,
				  .hop_limit = 1,
				  .is_global = 1,
				  .port_num = 1 },
			.qp_handle = qp->handle,
			.attr_mask = (uint32_t)mask,
			.qkey = attr->qkey,
			.qp_access_flags = attr->qp_access_flags,
			.max_rd_atomic = attr->max_rd_atomic,
			.max_dest_rd_atomic = attr->max_dest_rd_atomic,
			.rq_psn = attr->rq_psn,
			.sq_psn = attr->sq_psn,
			.dest_qp_num = attr->dest_qp_num,
			.qp_state = (uint8_t)attr->qp_state,
			.path_mtu = (uint8_t)attr->path_mtu,
			.port_num = 1,
			.timeout = attr->timeout,
			.retry_cnt = attr->retry_cnt,
			.rnr_retry = attr->rnr_retry,
		},
	};

	memcpy(request.command.dest.dgid, attr->ah_attr.grh.dgid.raw, sizeof(union ibv_gid));
	qp->state = attr->qp_state;
	return write(qp->context->cmd_fd, &request, sizeof(request)) != sizeof(request);
}

static void make_ready(const struct step *step, struct ibv_qp *qp, struct ibv_ah_attr to,
		       uint32_t peer, unsigned int access)
{
	__typeof__(ibv_modify_qp) *modify = step->is_hidden ? modify_by_system_call : ibv_modify_qp;
	int to_init = IBV_QP_PKEY_INDEX | IBV_QP_PORT, to_rtr = 0, to_rts = IBV_QP_SQ_PSN;
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.port_num = 1,
		.qkey = QKEY,
		.qp_access_flags = access,
		.max_rd_atomic = 1,
		.max_dest_rd_atomic = 1,
		.path_mtu = IBV_MTU_1024,
		.ah_attr = to,
		.dest_qp_num = peer,
		.rq_psn = FIRST_PSN,
		.sq_psn = FIRST_PSN,
		.timeout = 16,
		.retry_cnt = 7,
		.rnr_retry = 7,
	};

	to_init |= qp->qp_type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS;
	if (qp->qp_type != IBV_QPT_UD)
		to_rtr |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
	if (qp->qp_type == IBV_QPT_RC) {
		to_rtr |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
		to_rts |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			  IBV_QP_MAX_QP_RD_ATOMIC;
	}
	MUST(!modify(qp, &attr, IBV_QP_STATE | to_init));
	attr.qp_state = IBV_QPS_RTR;
	MUST(!modify(qp, &attr, IBV_QP_STATE | to_rtr));
	attr.qp_state = IBV_QPS_RTS;
	MUST(!modify(qp, &attr, IBV_QP_STATE | to_rts));
}

/* UC takes the extended call, which reaches the driver by another way. */
static struct ibv_qp *make_qp(const struct side *side, enum ibv_qp_type type)
{
	struct ibv_qp_init_attr attr = side_qp_attr(side, type);
	struct ibv_qp_init_attr_ex extended = {
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.pd = side->pd,
		.send_ops_flags = IBV_QP_EX_WITH_SEND,
	};

	memcpy(&extended, &attr, offsetof(struct ibv_qp_init_attr_ex, comp_mask));
	return type == IBV_QPT_UC ? ibv_create_qp_ex(side->pd->context, &extended)
				  : ibv_create_qp(side->pd, &attr);
}

static void run(const struct step *step, enum ibv_qp_type type, bool is_multicast)
{
	struct end ends[2] = { open_end(&step->from), open_end(&step->to) };
	struct ibv_ah_attr across = path(&ends[0], &ends[1]);
	struct ibv_send_wr request = { .wr.ud.remote_qkey = QKEY };
	struct side sides[2];
	struct ibv_qp_init_attr unused_attr;
	struct ibv_qp *qps[2], *unused;

	for (int side = 0; side < 2; side++)
		side_open(&sides[side], ends[side].context,
			  type == IBV_QPT_UD ? DATAGRAM_BYTES : step->bytes);
	/* A QP that is never made ready, as libfabric has one, must not spoil the record. */
	unused_attr = side_qp_attr(&sides[0], type);
	unused = ibv_create_qp(sides[0].pd, &unused_attr);
	MUST(unused && !ibv_destroy_qp(unused));
	if (is_multicast)
		across.grh.dgid = group;
	for (int left = step->count; left--;) {
		for (int side = 0; side < 2; side++) {
			qps[side] = make_qp(&sides[side], type);
			MUST(qps[side]);
		}
		for (int side = 0; side < 2; side++)
			make_ready(step, qps[side], path(&ends[side], &ends[!side]),
				   qps[!side]->qp_num, 0);
		if (type == IBV_QPT_UD) {
			request.wr.ud.ah = ibv_create_ah(sides[0].pd, &across);
			request.wr.ud.remote_qpn = is_multicast ? MULTICAST_QPN : qps[1]->qp_num;
			MUST(request.wr.ud.ah);
		}
		MUST(!is_multicast || !ibv_attach_mcast(qps[1], &group, 0));
		side_post_receive(&sides[1], qps[1]);
		exchange(step, sides, qps[0], request);
		/* The recorder would ask the kernel about a QP that it sees destroyed. */
		if (!left && (!step->closes || step->is_hidden))
			return;
		MUST(!is_multicast || !ibv_detach_mcast(qps[1], &group, 0));
		MUST(!ibv_destroy_qp(qps[0]) && !ibv_destroy_qp(qps[1]));
		MUST(type != IBV_QPT_UD || !ibv_destroy_ah(request.wr.ud.ah));
	}
	for (int side = 0; side < 2; side++) {
		side_close(&sides[side]);
		ibv_close_device(ends[side].context);
	}
}

/* As NCCL flushes GPU memory, if they are small reads. */
static void run_own(const struct step *step, enum ibv_wr_opcode opcode, unsigned int access)
{
	struct end end = open_end(&step->from);
	struct side side;
	struct ibv_qp *qp;

	side_open(&side, end.context, step->bytes);
	qp = make_qp(&side, IBV_QPT_RC);
	MUST(qp);
	make_ready(step, qp, path(&end, &end), qp->qp_num, access);
	for (int left = step->count; left--;) {
		struct ibv_sge buffer = { (uintptr_t)side.mr->addr, (uint32_t)step->bytes,
					  side.mr->lkey };
		struct ibv_send_wr *bad, request = { .sg_list = &buffer,
						     .num_sge = 1,
						     .opcode = opcode,
						     .wr.rdma = { buffer.addr, side.mr->rkey } };

		MUST(!ibv_post_send(qp, &request, &bad) && await_completion(&side, LIMIT_MS));
	}
	if (!step->closes)
		return;
	MUST(!ibv_destroy_qp(qp));
	side_close(&side);
	ibv_close_device(end.context);
}

void run_own_reads(const struct step *step)
{
	run_own(step, IBV_WR_RDMA_READ, IBV_ACCESS_REMOTE_READ);
}

void run_own_writes(const struct step *step)
{
	run_own(step, IBV_WR_RDMA_WRITE, IBV_ACCESS_REMOTE_WRITE);
}

void run_rc(const struct step *step)
{
	run(step, IBV_QPT_RC, false);
}

void run_uc(const struct step *step)
{
	run(step, IBV_QPT_UC, false);
}

void run_ud(const struct step *step)
{
	run(step, IBV_QPT_UD, false);
}

void run_multicast(const struct step *step)
{
	run(step, IBV_QPT_UD, true);
}
