/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Preloaded in front of the recorder, this gives rxe what a card's user-space driver does: a
 * private protection domain, and LIDs. Port N has the LID N + 1.
 */
#include <dlfcn.h>
#include <infiniband/verbs.h>
#include <string.h>

#include "cards.h"

#define EXPORT __attribute__((visibility("default")))
#define UNRECORDED(name) \
	((__typeof__(name) *)dlvsym(dlopen("libibverbs.so.1", RTLD_LAZY), #name, "IBVERBS_1.1"))
/* RTLD_NEXT misses a libibverbs that the program has loaded for itself. */
#define NEXT(name) ((__typeof__(name) *)dlvsym(RTLD_NEXT, #name, "IBVERBS_1.1") ?: UNRECORDED(name))
#define MULTICAST_LID 0xc000
/* The last byte of the first port's MAC, and of its IPv4 address in the scenarios. */
#define FIRST_MAC 0x0a
#define FIRST_ADDRESS 100

static int (*query_soft_port)(struct ibv_context *, uint8_t, struct ibv_port_attr *, size_t);

static int query_port(struct ibv_context *context, uint8_t port, struct ibv_port_attr *attr,
		      size_t size)
{
	int ret = query_soft_port(context, port, attr, size);

	attr->lid = (uint16_t)(context->device->name[strlen("rxe")] - '0' + 1);
	attr->flags &= (uint8_t)~IBV_QPF_GRH_REQUIRED;
	return ret;
}

EXPORT struct ibv_context *ibv_open_device(struct ibv_device *device)
{
	struct ibv_context *context = NEXT(ibv_open_device)(device);

	if (context && card_of(device->name[strlen("rxe")] - '0')->has_private_domain)
		UNRECORDED(ibv_alloc_pd)(context);
	if (context && card_of(0)->is_infiniband) {
		query_soft_port = verbs_get_ctx(context)->query_port;
		verbs_get_ctx(context)->query_port = query_port;
	}
	return context;
}

/* rxe goes by the GID, and the recorder by the LID, so each is made from the other. */
static struct ibv_ah_attr with_lid_and_gid(struct ibv_ah_attr address)
{
	const uint8_t *gid = address.grh.dgid.raw;

	if (!card_of(0)->is_infiniband)
		return address;
	if (!address.is_global) {
		address.grh = (struct ibv_global_route){
			.dgid.raw = { 0xfe, 0x80, [8] = 0x50, 0x54, 0, 0xff, 0xfe, 0, 0,
				      (uint8_t)(FIRST_MAC - 1 + address.dlid) },
			.hop_limit = 1,
		};
		address.is_global = 1;
	} else if (gid[0]) {
		address.dlid = (uint16_t)(gid[15] - FIRST_MAC + 1);
	} else {
		address.dlid = gid[12] >> 4 == 0xe ? MULTICAST_LID : gid[15] / FIRST_ADDRESS;
	}
	return address;
}

EXPORT int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask)
{
	struct ibv_qp_attr changed = *attr;

	if (attr_mask & IBV_QP_AV)
		changed.ah_attr = with_lid_and_gid(attr->ah_attr);
	return NEXT(ibv_modify_qp)(qp, &changed, attr_mask);
}

EXPORT struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	struct ibv_ah_attr changed = with_lid_and_gid(*attr);

	return NEXT(ibv_create_ah)(pd, &changed);
}
