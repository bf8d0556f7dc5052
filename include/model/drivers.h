/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a driver does, and what its counters mean. Code asks for a trait, never for a name. */
#ifndef MODEL_DRIVERS_H
#define MODEL_DRIVERS_H

#include "model/snapshot.h"

#define MAX_DRIVER_COUNTERS 56
/* The unit of a counter that counts no bytes. */
#define UNIT_PACKETS 0

/* The counters of the source SOURCE_LINK. */
#define COUNTER_FLAPS "flaps"
#define COUNTER_FEC_CORRECTED "fec_corrected"
#define COUNTER_FEC_CORRECTED_BITS "fec_corrected_bits"
#define COUNTER_FEC_UNCORRECTED "fec_uncorrected"
#define COUNTER_FEC_LANE "fec_corrected_lane_" /* and its number */

enum counter_source {
	SOURCE_NETDEV = 1,    /* /sys/class/net/NETDEV/statistics */
	SOURCE_ETHTOOL,	      /* ethtool -S */
	SOURCE_HW_COUNTERS,   /* /sys/class/infiniband/DEVICE/ports/N/hw_counters, else the device's
			       */
	SOURCE_PORT_COUNTERS, /* /sys/class/infiniband/DEVICE/ports/N/counters */
	SOURCE_LINK,	      /* ethtool's netlink, by the names above */
	/* These count for the whole host. */
	SOURCE_LO,	    /* /sys/class/net/lo/statistics */
	SOURCE_TCP,	    /* TcpExt in /proc/net/netstat */
	SOURCE_TCP_MIB,	    /* Tcp in /proc/net/snmp */
	SOURCE_UDP,	    /* Udp in /proc/net/snmp */
	SOURCE_UDP6,	    /* /proc/net/snmp6 */
	SOURCE_OTHER_LINKS, /* the statistics of all netdevs but lo and those of soft RoCE */
	COUNTER_SOURCES,
};

/* Where a port has several counters in one role, their sum counts. */
enum counter_role {
	ROLE_NONE,
	ROLE_WIRE_SENT,
	ROLE_WIRE_RECEIVED,
	ROLE_WIRE_PACKETS, /* sent; needed where ROLE_ACTIVITY is in packets */
	ROLE_WIRE_PAUSES,  /* pause frames, which ROLE_WIRE_SENT includes */
	ROLE_ACTIVITY,	   /* all RDMA traffic that was sent, looped traffic too */
	ROLE_INSIDE,	   /* it moves whenever traffic loops */
	ROLE_ARRIVALS,	   /* it counts each packet of ROLE_ACTIVITY but the looped ones */
	ROLE_TAKEN_IN,	   /* all RDMA traffic that was received, looped traffic too */
	ROLE_OTHER_UDP,	   /* packets that the host sent, which are no RDMA and count as arrivals */
	ROLE_OTHER_NETDEVS, /* frames from elsewhere, which may count as arrivals too */
	ROLE_BROADCASTS, /* bytes that the port sent, which are no RDMA and can count as inside */
	ROLE_ACTIVITY_PACKETS, /* where ROLE_ACTIVITY and ROLE_TAKEN_IN are in bytes */
	ROLE_TAKEN_IN_PACKETS,
	ROLE_ERROR,
	ROLE_BENIGN, /* an error counter that rises on healthy links too */
	COUNTER_ROLES,
};

/* Who is to blame when an error counter rises. */
enum error_class {
	CLASS_NONE,
	CLASS_CABLE,	  /* bits were damaged, or the link went down */
	CLASS_CONGESTION, /* a port's buffers were full */
	CLASS_HOST_DROP,  /* the host did not take a packet in time, or could not send one */
	CLASS_RETRY,   /* the transport saw a gap or sent again; a packet was lost, or only late */
	CLASS_TIMEOUT, /* a card waited for an ACK in vain */
	CLASS_PATH,    /* a packet was damaged before it reached this link, as in a switch */
	ERROR_CLASSES,
};

extern const char *const error_class_names[ERROR_CLASSES];
extern const char *const counter_source_names[COUNTER_SOURCES];
extern const char *const counter_role_names[COUNTER_ROLES];

struct counter {
	enum counter_role role;
	enum counter_source source;
	char name[NAME_SIZE];
	int unit; /* bytes to a count, or UNIT_PACKETS */
	int bits; /* set if it stops at the greatest value of so many bits */
	enum error_class error_class;
	bool counts_flaps; /* and not damaged packets */
	bool is_iwarps;	   /* it stands still on RoCE */
};

/* A row of the table, or what calibration has made of one. */
struct driver {
	const char *name; /* empty in the row for drivers that are not known */
	bool offloaded;	  /* a card does the work, past the host's stack and its filters */
	bool psns_move;	  /* a query of a QP gives its present sequence numbers, not the first */
	bool numbers_qps_in_order; /* and does not use a number again until they wrap */
	bool uses_host_tcp;   /* its traffic is the host's own TCP, which can be routed to lo */
	bool uses_host_udp;   /* by one socket on RoCE's port, in the host's namespace and no VRF */
	bool own_netdev_only; /* it drops what arrives by any netdev but its own, or a VLAN of that
			       */
	bool dies_on_flap;    /* once its netdev has been down, rdma_cm may not work on it again */

	/* Its library may look a peer's MAC up by itself, and then sends no ARP to an own port. */
	bool needs_static_arp;
	/* Set for a soft driver, whose devices `rdma link add` makes on a netdev. */
	const char *module;
	uint32_t uverbs_id;
	enum transport transport;

	/* Its counters. */
	bool physical;	     /* the wire counters are known to be the port's own */
	bool calibrated;     /* and passed the control on this host */
	int refresh_ms;	     /* how stale a reading can be */
	int surplus_percent; /* how far headers may lift the wire count above the RDMA count */
	struct counter counters[MAX_DRIVER_COUNTERS + 1];
};

#define foreach_counter(item, of) \
	for (const struct counter *item = (of)->counters; (item)->role; (item)++)

/*
 * Never NULL. A driver that is not known has only error counters, a virtual function none.
 * In a snapshot without details, every card's driver is one that is not known.
 */
const struct driver *driver_of(const struct port *port);
/* The soft driver of that transport or that name, or NULL. */
const struct driver *soft_driver_for(enum transport transport);
const struct driver *soft_driver_named(const char *name);
/* The first in that role, or NULL. */
const struct counter *driver_counter(const struct driver *driver, enum counter_role role);

/* The counters of a veth or a virtual function may be right, but what they count is no wire. */
bool port_has_wire(const struct snapshot *snap, const struct port *port);

static inline bool counter_is_hosts(const struct counter *counter)
{
	return counter->source >= SOURCE_LO;
}

/* Absent is not zero. */
struct count {
	bool known;
	uint64_t value;
};

/* In bytes, unless it counts packets. A counter that was reset or is full gives no rise. */
struct count counter_rise(const struct counter *counter, struct count before, struct count after);

#endif
