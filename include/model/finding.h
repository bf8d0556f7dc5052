/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Findings: a fault's id, its cause in plain words, and a command that fixes it. */
#ifndef RIG_FINDING_H
#define RIG_FINDING_H

#include "model/fix.h"

/* What a fault does to a connection, from least to worst. */
enum rig_effect {
	RIG_FINE,
	RIG_WARNS,   /* it may still cross */
	RIG_FAILS,   /* it is expected to fail, but is still tried */
	RIG_REFUSES, /* it would loop, or there is nothing to try */
};

/* clang-format off */
#define RIG_FINDINGS(row) \
	row(RIG_NO_RDMA_DEVICE, "no-rdma-device", RIG_REFUSES) \
	row(RIG_NO_USER_DRIVER, "no-user-driver", RIG_FAILS) \
	row(RIG_MODULE_MISSING, "module-missing", RIG_FAILS) \
	row(RIG_DEVICE_PERMISSION, "device-permission", RIG_FAILS) \
	row(RIG_PROVIDER_NOT_FOUND, "provider-not-found", RIG_FAILS) \
	row(RIG_LIBFABRIC_TOO_OLD, "libfabric-too-old", RIG_REFUSES) \
	row(RIG_UNREADABLE_RIG, "unreadable-rig", RIG_REFUSES) \
	row(RIG_BAD_SETTING, "bad-setting", RIG_REFUSES) \
	row(RIG_VERBS_FILTER, "verbs-filter", RIG_FAILS) \
	row(RIG_LATE_PORT, "late-port", RIG_FAILS) \
	row(RIG_BAD_RECORD, "bad-record", RIG_REFUSES) \
	row(RIG_NO_LOOP, "no-loop", RIG_REFUSES) \
	row(RIG_AMBIGUOUS_LOOP, "ambiguous-loop", RIG_REFUSES) \
	row(RIG_UPLINK, "uplink", RIG_REFUSES) \
	row(RIG_IN_SERVICE, "in-service", RIG_REFUSES) \
	row(RIG_UNKNOWN_PORT, "unknown-port", RIG_REFUSES) \
	row(RIG_NOT_ON_LOOP, "not-on-loop", RIG_REFUSES) \
	row(RIG_SIDE_CONFLICT, "side-conflict", RIG_REFUSES) \
	row(RIG_LOOPBACK_SOURCE, "loopback-source", RIG_REFUSES) \
	row(RIG_SAME_PORT, "same-port", RIG_REFUSES) \
	row(RIG_SAME_PHYSICAL_PORT, "same-physical-port", RIG_REFUSES) \
	row(RIG_SAME_MAC, "same-mac", RIG_REFUSES) \
	row(RIG_BOND, "bond", RIG_REFUSES) \
	row(RIG_BRIDGE, "bridge", RIG_FAILS) \
	row(RIG_VRF, "vrf", RIG_REFUSES) \
	row(RIG_MACVLAN, "macvlan", RIG_FAILS) \
	row(RIG_NO_ROCE, "no-roce", RIG_REFUSES) \
	row(RIG_NO_DATAGRAMS, "no-datagrams", RIG_REFUSES) \
	row(RIG_PORT_IN_USE, "port-in-use", RIG_REFUSES) \
	row(RIG_OTHER_NETNS, "other-netns", RIG_REFUSES) \
	row(RIG_PORT_IS_DOWN, "port-down", RIG_REFUSES) \
	row(RIG_NO_SUBNET_MANAGER, "no-subnet-manager", RIG_REFUSES) \
	row(RIG_MIXED_TRANSPORT, "mixed-transport", RIG_FAILS) \
	row(RIG_NO_ADDRESS, "no-address", RIG_REFUSES) \
	row(RIG_DUPLICATE_ADDRESS, "duplicate-address", RIG_FAILS) \
	row(RIG_ADDRESS_IN_USE, "address-in-use", RIG_FAILS) \
	row(RIG_IWARP_LINK_LOCAL, "iwarp-link-local", RIG_FAILS) \
	row(RIG_DEFAULT_GID, "default-gid", RIG_WARNS) \
	row(RIG_ACCEPT_LOCAL, "accept-local", RIG_FAILS) \
	row(RIG_RP_FILTER, "rp-filter", RIG_FAILS) \
	row(RIG_ARP_FILTER, "arp-filter", RIG_FAILS) \
	row(RIG_ARP_IGNORE, "arp-ignore", RIG_FAILS) \
	row(RIG_ARP_OFF, "arp-off", RIG_REFUSES) \
	row(RIG_TRAFFIC_FILTER, "traffic-filter", RIG_WARNS) \
	row(RIG_BLOCKED_ROUTE, "blocked-route", RIG_FAILS) \
	row(RIG_NO_PEER_ROUTE, "no-peer-route", RIG_FAILS) \
	row(RIG_LOCAL_ROUTE, "local-route", RIG_REFUSES) \
	row(RIG_NAT_ALIAS, "nat-alias", RIG_REFUSES) \
	row(RIG_WRONG_NEIGHBOUR, "wrong-neighbour", RIG_FAILS) \
	row(RIG_MTU_MISMATCH, "mtu-mismatch", RIG_FAILS) \
	row(RIG_PATH_MTU, "path-mtu", RIG_FAILS) \
	row(RIG_PACKET_LOSS, "packet-loss", RIG_FAILS) \
	row(RIG_DAMAGED_DATA, "damaged-data", RIG_FAILS) \
	row(RIG_FLOW_CONTROL, "flow-control", RIG_WARNS) \
	row(RIG_MEMLOCK, "memlock", RIG_WARNS) \
	row(RIG_CQ_LIMIT, "cq-limit", RIG_WARNS) \
	row(RIG_IWPMD, "iwpmd", RIG_WARNS) \
	row(RIG_NETWORK_MANAGER, "network-manager", RIG_WARNS) \
	row(RIG_WRONG_COUNTER, "wrong-counter", RIG_WARNS) \
	row(RIG_NOT_CALIBRATED, "not-calibrated", RIG_WARNS) \
	row(RIG_NO_PRIVILEGE, "no-privilege", RIG_REFUSES) \
	row(RIG_CHANGE_FAILED, "change-failed", RIG_REFUSES) \
	row(RIG_LEFT_ALONE, "left-alone", RIG_WARNS) \
	row(RIG_REPLACED, "address-replaced", RIG_WARNS) \
	row(RIG_CANNOT_PIN, "cannot-pin", RIG_WARNS) \
	row(RIG_TOO_FEW_BYTES, "too-few-bytes", RIG_FAILS) \
	row(RIG_UNKNOWN_BYTES, "unknown-bytes", RIG_FAILS) \
	row(RIG_SHARED_MEMORY, "shared-memory", RIG_FAILS) \
	row(RIG_CALL_FAILED, "call-failed", RIG_FAILS) \
	row(RIG_CM_DEAD, "cm-dead", RIG_FAILS) \
	row(RIG_NO_ANSWER, "no-answer", RIG_FAILS)
/* clang-format on */

#define RIG_FINDING_SYMBOL(symbol, id, effect) symbol,
enum rig_finding_id { RIG_FINDINGS(RIG_FINDING_SYMBOL) RIG_FINDING_COUNT };

#define RIG_MESSAGE_SIZE 2048

struct rig_finding {
	enum rig_finding_id id;
	enum rig_effect effect;
	char message[RIG_MESSAGE_SIZE];
	struct rig_fix *fix; /* NULL if it is harmless, or no command helps */
};

struct rig_findings {
	RIG_LIST(struct rig_finding) list;
	enum rig_effect lost; /* the worst of those that there was no memory for */
};

/*
 * Takes a fix, and a message as printf does. Adds the finding, unless the same is there already,
 * and returns its effect. With @findings NULL only the effect is wanted: the fix and the message
 * are then not evaluated, so build the fix in the argument list.
 */
#define rig_report(findings, id, ...) rig_report_as(findings, rig_usual_effect(id), id, __VA_ARGS__)
/* The same, where the circumstances give the fault another effect than its usual one. */
#define rig_report_as(findings, effect, id, ...)                              \
	({                                                                    \
		struct rig_findings *findings_ = (findings);                  \
		enum rig_effect effect_ = (effect);                           \
		if (findings_)                                                \
			rig_add_finding(findings_, effect_, id, __VA_ARGS__); \
		effect_;                                                      \
	})

/* This takes @fix over. */
void rig_add_finding(struct rig_findings *findings, enum rig_effect effect, enum rig_finding_id id,
		     struct rig_fix *fix, const char *format, ...) RIG_PRINTF(5);
enum rig_effect rig_usual_effect(enum rig_finding_id id);

const char *rig_finding_name(enum rig_finding_id id);
enum rig_effect rig_worst(const struct rig_findings *findings);
/* `up` fails while any other fault stands, so this is the order in which the fixes work. */
void rig_findings_put_up_last(struct rig_findings *findings);
void rig_findings_free(struct rig_findings *findings);

static inline enum rig_effect rig_worse(enum rig_effect a, enum rig_effect b)
{
	return a > b ? a : b;
}

#endif
