/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Findings: a fault's id, its cause in plain words, and a command that fixes it. */
#ifndef MODEL_FINDING_H
#define MODEL_FINDING_H

#include "model/fix.h"

/* What a fault does to a connection, from least to worst. */
enum effect {
	EFFECT_FINE,
	EFFECT_WARNS,	/* it may still cross */
	EFFECT_FAILS,	/* it is expected to fail, but is still tried */
	EFFECT_REFUSES, /* it would loop, or there is nothing to try */
};

/* clang-format off */
#define FINDING_TABLE(row) \
	row(FINDING_NO_RDMA_DEVICE, "no-rdma-device", EFFECT_REFUSES) \
	row(FINDING_NO_USER_DRIVER, "no-user-driver", EFFECT_FAILS) \
	row(FINDING_MODULE_MISSING, "module-missing", EFFECT_FAILS) \
	row(FINDING_DEVICE_PERMISSION, "device-permission", EFFECT_FAILS) \
	row(FINDING_PROVIDER_NOT_FOUND, "provider-not-found", EFFECT_FAILS) \
	row(FINDING_LIBFABRIC_TOO_OLD, "libfabric-too-old", EFFECT_REFUSES) \
	row(FINDING_UNREADABLE_HOST, "unreadable-rig", EFFECT_REFUSES) \
	row(FINDING_BAD_SETTING, "bad-setting", EFFECT_REFUSES) \
	row(FINDING_VERBS_FILTER, "verbs-filter", EFFECT_FAILS) \
	row(FINDING_LATE_PORT, "late-port", EFFECT_FAILS) \
	row(FINDING_BAD_RECORD, "bad-record", EFFECT_REFUSES) \
	row(FINDING_NO_LOOP, "no-loop", EFFECT_REFUSES) \
	row(FINDING_AMBIGUOUS_LOOP, "ambiguous-loop", EFFECT_REFUSES) \
	row(FINDING_UPLINK, "uplink", EFFECT_REFUSES) \
	row(FINDING_IN_SERVICE, "in-service", EFFECT_REFUSES) \
	row(FINDING_UNKNOWN_PORT, "unknown-port", EFFECT_REFUSES) \
	row(FINDING_NOT_ON_LOOP, "not-on-loop", EFFECT_REFUSES) \
	row(FINDING_SIDE_CONFLICT, "side-conflict", EFFECT_REFUSES) \
	row(FINDING_LOOPBACK_SOURCE, "loopback-source", EFFECT_REFUSES) \
	row(FINDING_SAME_PORT, "same-port", EFFECT_REFUSES) \
	row(FINDING_SAME_PHYSICAL_PORT, "same-physical-port", EFFECT_REFUSES) \
	row(FINDING_SAME_MAC, "same-mac", EFFECT_REFUSES) \
	row(FINDING_BOND, "bond", EFFECT_REFUSES) \
	row(FINDING_BRIDGE, "bridge", EFFECT_FAILS) \
	row(FINDING_VRF, "vrf", EFFECT_REFUSES) \
	row(FINDING_MACVLAN, "macvlan", EFFECT_FAILS) \
	row(FINDING_NO_ROCE, "no-roce", EFFECT_REFUSES) \
	row(FINDING_NO_DATAGRAMS, "no-datagrams", EFFECT_REFUSES) \
	row(FINDING_PORT_IN_USE, "port-in-use", EFFECT_REFUSES) \
	row(FINDING_OTHER_NETNS, "other-netns", EFFECT_REFUSES) \
	row(FINDING_PORT_DOWN, "port-down", EFFECT_REFUSES) \
	row(FINDING_NO_SUBNET_MANAGER, "no-subnet-manager", EFFECT_REFUSES) \
	row(FINDING_MIXED_TRANSPORT, "mixed-transport", EFFECT_FAILS) \
	row(FINDING_NO_ADDRESS, "no-address", EFFECT_REFUSES) \
	row(FINDING_DUPLICATE_ADDRESS, "duplicate-address", EFFECT_FAILS) \
	row(FINDING_ADDRESS_IN_USE, "address-in-use", EFFECT_FAILS) \
	row(FINDING_IWARP_LINK_LOCAL, "iwarp-link-local", EFFECT_FAILS) \
	row(FINDING_DEFAULT_GID, "default-gid", EFFECT_WARNS) \
	row(FINDING_ACCEPT_LOCAL, "accept-local", EFFECT_FAILS) \
	row(FINDING_RP_FILTER, "rp-filter", EFFECT_FAILS) \
	row(FINDING_ARP_FILTER, "arp-filter", EFFECT_FAILS) \
	row(FINDING_ARP_IGNORE, "arp-ignore", EFFECT_FAILS) \
	row(FINDING_ARP_OFF, "arp-off", EFFECT_REFUSES) \
	row(FINDING_TRAFFIC_FILTER, "traffic-filter", EFFECT_WARNS) \
	row(FINDING_BLOCKED_ROUTE, "blocked-route", EFFECT_FAILS) \
	row(FINDING_NO_PEER_ROUTE, "no-peer-route", EFFECT_FAILS) \
	row(FINDING_LOCAL_ROUTE, "local-route", EFFECT_REFUSES) \
	row(FINDING_NAT_ALIAS, "nat-alias", EFFECT_REFUSES) \
	row(FINDING_WRONG_NEIGHBOUR, "wrong-neighbour", EFFECT_FAILS) \
	row(FINDING_MTU_MISMATCH, "mtu-mismatch", EFFECT_FAILS) \
	row(FINDING_PATH_MTU, "path-mtu", EFFECT_FAILS) \
	row(FINDING_PACKET_LOSS, "packet-loss", EFFECT_FAILS) \
	row(FINDING_DAMAGED_DATA, "damaged-data", EFFECT_FAILS) \
	row(FINDING_FLOW_CONTROL, "flow-control", EFFECT_WARNS) \
	row(FINDING_MEMLOCK, "memlock", EFFECT_WARNS) \
	row(FINDING_CQ_LIMIT, "cq-limit", EFFECT_WARNS) \
	row(FINDING_IWPMD, "iwpmd", EFFECT_WARNS) \
	row(FINDING_NETWORK_MANAGER, "network-manager", EFFECT_WARNS) \
	row(FINDING_WRONG_COUNTER, "wrong-counter", EFFECT_WARNS) \
	row(FINDING_NOT_CALIBRATED, "not-calibrated", EFFECT_WARNS) \
	row(FINDING_NO_PRIVILEGE, "no-privilege", EFFECT_REFUSES) \
	row(FINDING_CHANGE_FAILED, "change-failed", EFFECT_REFUSES) \
	row(FINDING_LEFT_ALONE, "left-alone", EFFECT_WARNS) \
	row(FINDING_REPLACED, "address-replaced", EFFECT_WARNS) \
	row(FINDING_CANNOT_PIN, "cannot-pin", EFFECT_WARNS) \
	row(FINDING_TOO_FEW_BYTES, "too-few-bytes", EFFECT_FAILS) \
	row(FINDING_UNKNOWN_BYTES, "unknown-bytes", EFFECT_FAILS) \
	row(FINDING_SHARED_MEMORY, "shared-memory", EFFECT_FAILS) \
	row(FINDING_CALL_FAILED, "call-failed", EFFECT_FAILS) \
	row(FINDING_CM_DEAD, "cm-dead", EFFECT_FAILS) \
	row(FINDING_NO_ANSWER, "no-answer", EFFECT_FAILS)
/* clang-format on */

#define FINDING_SYMBOL(symbol, id, effect) symbol,
enum finding_id { FINDING_TABLE(FINDING_SYMBOL) FINDING_IDS };

#define FINDING_MESSAGE_SIZE 2048

struct finding {
	enum finding_id id;
	enum effect effect;
	char message[FINDING_MESSAGE_SIZE];
	struct fix *fix; /* NULL if it is harmless, or no command helps */
};

struct findings {
	LIST_OF(struct finding) list;
	enum effect lost; /* the worst of those that there was no memory for */
};

/*
 * Takes a fix, and a message as printf does. Adds the finding, unless the same is there already,
 * and returns its effect. With @findings NULL only the effect is wanted: the fix and the message
 * are then not evaluated, so build the fix in the argument list.
 */
#define add_finding(findings, id, ...) add_finding_as(findings, usual_effect(id), id, __VA_ARGS__)
/* The same, where the circumstances give the fault another effect than its usual one. */
#define add_finding_as(list, its_effect, id, ...)                             \
	({                                                                    \
		struct findings *findings_ = (list);                          \
		enum effect effect_ = (its_effect);                           \
		if (findings_)                                                \
			findings_append(findings_, effect_, id, __VA_ARGS__); \
		effect_;                                                      \
	})

/* This takes @fix over. */
void findings_append(struct findings *findings, enum effect effect, enum finding_id id,
		     struct fix *fix, const char *format, ...) PRINTF_LIKE(5);
enum effect usual_effect(enum finding_id id);

const char *finding_name(enum finding_id id);
enum effect findings_worst(const struct findings *findings);
/* `up` fails while any other fault stands, so this is the order in which the fixes work. */
void findings_put_up_last(struct findings *findings);
void findings_free(struct findings *findings);

static inline enum effect effect_worse(enum effect a, enum effect b)
{
	return a > b ? a : b;
}

#endif
