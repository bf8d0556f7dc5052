/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Connections and datagrams by plain verbs, on RoCE. */
#include <string.h>

#include "workload.h"

#define GIDS_SEARCHED 8
#define QKEY 0x1111
/* The sequence numbers wrap during a message of several packets. */
#define FIRST_PSN 0xfffffe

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

static void make_ready(struct ibv_qp *qp, struct ibv_ah_attr to, uint32_t peer)
{
	bool is_ud = qp->qp_type == IBV_QPT_UD;
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.port_num = 1,
		.qkey = QKEY,
		.path_mtu = IBV_MTU_1024,
		.ah_attr = to,
		.dest_qp_num = peer,
		.rq_psn = FIRST_PSN,
		.sq_psn = FIRST_PSN,
		.timeout = 18,
		.retry_cnt = 7,
		.rnr_retry = 7,
	};

	MUST(!ibv_modify_qp(qp, &attr,
			    IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
				    (is_ud ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS)));
	attr.qp_state = IBV_QPS_RTR;
	MUST(!ibv_modify_qp(qp, &attr,
			    IBV_QP_STATE |
				    (is_ud ? 0
					   : IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
						     IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
						     IBV_QP_MIN_RNR_TIMER)));
	attr.qp_state = IBV_QPS_RTS;
	MUST(!ibv_modify_qp(qp, &attr,
			    IBV_QP_STATE | IBV_QP_SQ_PSN |
				    (is_ud ? 0
					   : IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
						     IBV_QP_MAX_QP_RD_ATOMIC)));
}

static void run(const struct step *step, enum ibv_qp_type type)
{
	struct end ends[2] = { open_end(&step->from), open_end(&step->to) };
	struct ibv_ah_attr across = path(&ends[0], &ends[1]);
	struct ibv_send_wr request = { .wr.ud.remote_qkey = QKEY };
	struct side sides[2];
	struct ibv_qp_init_attr unused_attr;
	struct ibv_qp *qps[2], *unused;

	for (int side = 0; side < 2; side++)
		side_open(&sides[side], ends[side].context, step->bytes);
	/* A QP that is never made ready, as libfabric has one, must not spoil the record. */
	unused_attr = side_qp_attr(&sides[0], type);
	unused = ibv_create_qp(sides[0].pd, &unused_attr);
	MUST(unused);
	for (int left = step->count; left--;) {
		for (int side = 0; side < 2; side++) {
			struct ibv_qp_init_attr attr = side_qp_attr(&sides[side], type);

			qps[side] = ibv_create_qp(sides[side].pd, &attr);
			MUST(qps[side]);
		}
		for (int side = 0; side < 2; side++)
			make_ready(qps[side], path(&ends[side], &ends[!side]), qps[!side]->qp_num);
		if (type == IBV_QPT_UD) {
			request.wr.ud.ah = ibv_create_ah(sides[0].pd, &across);
			request.wr.ud.remote_qpn = qps[1]->qp_num;
			MUST(request.wr.ud.ah);
		}
		side_post_receive(&sides[1], qps[1]);
		exchange(step, sides, qps[0], request);
		if (!left && !step->closes)
			return;
		MUST(!ibv_destroy_qp(qps[0]) && !ibv_destroy_qp(qps[1]));
		MUST(type != IBV_QPT_UD || !ibv_destroy_ah(request.wr.ud.ah));
	}
	MUST(!ibv_destroy_qp(unused));
	for (int side = 0; side < 2; side++) {
		side_close(&sides[side]);
		ibv_close_device(ends[side].context);
	}
}

void run_rc(const struct step *step)
{
	run(step, IBV_QPT_RC);
}

void run_ud(const struct step *step)
{
	run(step, IBV_QPT_UD);
}
