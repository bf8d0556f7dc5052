/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: loopnic_ring DEVICE DEVICE...
 * Takes the verbs by dlopen, dlsym and dlvsym, as NCCL does. Each device then writes to the next,
 * and the last to the first, from GID $RING_GID (0). It fails if a look-up resolves oddly.
 */
#include <dlfcn.h>
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTES 65536
#define ACCESS (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE)
#define MUST(condition)        \
	((condition) ? (void)0 \
		     : (fprintf(stderr, "loopnic_ring: failed: %s\n", #condition), exit(1)))
#define BY_VERSION(name) ((__typeof__(name) *)checked(dlvsym(verbs, #name, "IBVERBS_1.1")))
#define BY_NAME(name) ((__typeof__(name) *)checked(dlsym(verbs, #name)))

struct end {
	struct ibv_qp *qp;
	struct ibv_mr *mr;
	union ibv_gid gid;
};

static void *verbs;
static int gid_index;

static void *checked(void *function)
{
	MUST(function && !dlerror());
	return function;
}

static void check_lookups(void)
{
	/* From the program, the next definition is also the first. */
	MUST(dlsym(RTLD_NEXT, "dlsym") == dlsym(RTLD_DEFAULT, "dlsym"));
	MUST(!dlsym(verbs, "ibv_no_such_verb") && strstr(dlerror(), "ibv_no_such_verb"));
	MUST(!dlsym(verbs, "rdma_connect") && dlerror());
	MUST(dlvsym(verbs, "ibv_modify_qp", "IBVERBS_1.0") != BY_VERSION(ibv_modify_qp));
}

static struct end open_end(const char *name)
{
	static char buffer[BYTES];
	struct ibv_device **devices = BY_VERSION(ibv_get_device_list)(NULL), **device = devices;
	struct ibv_qp_init_attr attr = { .cap = { 1, 1, 1, 1 },
					 .qp_type = IBV_QPT_RC,
					 .sq_sig_all = 1 };
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct end end;

	while (device && *device && strcmp((*device)->name, name) != 0)
		device++;
	MUST(device && *device);
	context = BY_VERSION(ibv_open_device)(*device);
	MUST(context && !BY_NAME(ibv_query_gid)(context, 1, gid_index, &end.gid));
	pd = BY_NAME(ibv_alloc_pd)(context);
	attr.send_cq = attr.recv_cq = BY_NAME(ibv_create_cq)(context, 1, NULL, NULL, 0);
	MUST(pd && attr.send_cq);
	end.mr = BY_NAME(ibv_reg_mr)(pd, buffer, BYTES, ACCESS);
	end.qp = BY_VERSION(ibv_create_qp)(pd, &attr);
	MUST(end.mr && end.qp);
	BY_NAME(ibv_free_device_list)(devices);
	return end;
}

static void connect_end(const struct end *own, const struct end *peer)
{
	static const int masks[] = {
		[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
		[IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
				IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
		[IBV_QPS_RTS] = IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
				IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC,
	};
	struct ibv_qp_attr attr = {
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = peer->qp->qp_num,
		.qp_access_flags = ACCESS,
		.ah_attr = { { peer->gid, .sgid_index = (uint8_t)gid_index, .hop_limit = 64 },
			     .is_global = 1,
			     .port_num = 1 },
		.port_num = 1,
		.timeout = 17,
		.retry_cnt = 7,
	};

	for (attr.qp_state = IBV_QPS_INIT; attr.qp_state <= IBV_QPS_RTS; attr.qp_state++)
		MUST(!BY_VERSION(ibv_modify_qp)(own->qp, &attr,
						IBV_QP_STATE | masks[attr.qp_state]));
}

static void hop(const char *from_name, const char *to_name)
{
	struct end from = open_end(from_name), to = open_end(to_name);
	struct ibv_sge source = { (uintptr_t)from.mr->addr, BYTES, from.mr->lkey };
	struct ibv_send_wr *refused, write = { .sg_list = &source,
					       .num_sge = 1,
					       .opcode = IBV_WR_RDMA_WRITE,
					       .wr.rdma = { (uintptr_t)to.mr->addr, to.mr->rkey } };
	struct ibv_wc completion;
	int count;

	connect_end(&from, &to);
	connect_end(&to, &from);
	MUST(!ibv_post_send(from.qp, &write, &refused));
	/* The QP's retries bound this wait. */
	while (!(count = ibv_poll_cq(from.qp->send_cq, 1, &completion)))
		continue;
	MUST(count == 1 && completion.status == IBV_WC_SUCCESS);
	MUST(!BY_NAME(ibv_destroy_qp)(from.qp) && !BY_NAME(ibv_destroy_qp)(to.qp));
}

int main(int argc, char **argv)
{
	const char *gid = getenv("RING_GID");

	gid_index = gid ? (int)strtol(gid, NULL, 10) : 0;
	verbs = dlopen("libibverbs.so.1", RTLD_NOW);
	MUST(verbs && argc > 2);
	check_lookups();
	for (int i = 1; i < argc; i++)
		hop(argv[i], argv[i + 1 < argc ? i + 1 : 1]);
	return 0;
}
