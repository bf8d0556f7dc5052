/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: loopnic_meet OWN_FILE PEER_FILE [BUSY_SECONDS]
 * Meets its peer through files and listens nowhere, as Gloo does, and sends it 4 KiB. It can first
 * compute for a while, between making its QP and writing its file.
 */
#include <infiniband/verbs.h>
#include <time.h>
#include <unistd.h>

#include "habits.h"

#define BYTES 4096
#define LIMIT_S 30

struct address {
	union ibv_gid gid;
	uint32_t qp;
};

static time_t deadline;

static void pause_briefly(void)
{
	MUST(time(NULL) < deadline);
	usleep(10000);
}

static struct address meet(const char *own_path, const char *peer_path, struct address address)
{
	FILE *file = fopen("draft", "we");

	MUST(file && fwrite(&address, sizeof(address), 1, file) == 1 && !fclose(file));
	MUST(!rename("draft", own_path));
	while (!(file = fopen(peer_path, "re")))
		pause_briefly();
	MUST(fread(&address, sizeof(address), 1, file) == 1 && !fclose(file));
	return address;
}

static void connect_to(struct ibv_qp *qp, struct address peer)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_RTR,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = peer.qp,
		.ah_attr = { { peer.gid, .hop_limit = 1 }, .is_global = 1, .port_num = 1 },
		.timeout = 14,
		.retry_cnt = 7,
		.rnr_retry = 7,
	};

	MUST(!ibv_modify_qp(qp, &attr,
			    IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
				    IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
				    IBV_QP_MIN_RNR_TIMER));
	attr.qp_state = IBV_QPS_RTS;
	MUST(!ibv_modify_qp(qp, &attr,
			    IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
				    IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC));
}

static void exchange(struct ibv_qp *qp)
{
	static char buffer[BYTES];
	struct ibv_mr *mr = ibv_reg_mr(qp->pd, buffer, BYTES, IBV_ACCESS_LOCAL_WRITE);
	struct ibv_sge piece = { (uintptr_t)buffer, BYTES, mr ? mr->lkey : 0 };
	struct ibv_recv_wr receive = { .sg_list = &piece, .num_sge = 1 }, *bad_receive;
	struct ibv_send_wr send = { .sg_list = &piece, .num_sge = 1, .opcode = IBV_WR_SEND }, *bad;
	struct ibv_wc done;

	MUST(mr && !ibv_post_recv(qp, &receive, &bad_receive) && !ibv_post_send(qp, &send, &bad));
	for (int i = 0; i < 2; i++) {
		while (ibv_poll_cq(qp->send_cq, 1, &done) < 1)
			pause_briefly();
		MUST(!done.status);
	}
}

int main(int argc, char **argv)
{
	struct ibv_qp_init_attr attr = { .cap = { 1, 1, 1, 1 },
					 .qp_type = IBV_QPT_RC,
					 .sq_sig_all = 1 };
	struct ibv_device **devices = ibv_get_device_list(NULL);
	struct ibv_context *context = devices && *devices ? ibv_open_device(*devices) : NULL;
	struct ibv_pd *pd = context ? ibv_alloc_pd(context) : NULL;
	struct address own = { 0 };
	struct ibv_qp *qp;

	MUST(argc > 2 && pd && !ibv_query_gid(context, 1, 0, &own.gid));
	attr.send_cq = attr.recv_cq = ibv_create_cq(context, 2, NULL, NULL, 0);
	MUST(attr.send_cq && (qp = ibv_create_qp(pd, &attr)));
	MUST(!ibv_modify_qp(qp, &(struct ibv_qp_attr){ .qp_state = IBV_QPS_INIT, .port_num = 1 },
			    IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
	own.qp = qp->qp_num;

	deadline = time(NULL) + (argc > 3 ? strtol(argv[3], NULL, 10) : 0);
	while (time(NULL) < deadline)
		continue;
	deadline += LIMIT_S;
	connect_to(qp, meet(argv[1], argv[2], own));
	exchange(qp);
	return ibv_destroy_qp(qp);
}
