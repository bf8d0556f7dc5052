/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a driver does, and what its counters mean. Code asks for a trait, never for a name. */
#ifndef RIG_DRIVERS_H
#define RIG_DRIVERS_H

#include "model/snapshot.h"

#define RIG_MAX_DRIVER_COUNTERS 56
/* The unit of a counter that counts no bytes. */
#define RIG_PACKETS 0

/* The counters of the source RIG_LINK. */
#define RIG_FLAPS "flaps"
#define RIG_FEC_CORRECTED "fec_corrected"
#define RIG_FEC_CORRECTED_BITS "fec_corrected_bits"
#define RIG_FEC_UNCORRECTED "fec_uncorrected"
#define RIG_FEC_LANE "fec_corrected_lane_" /* and its number */

enum rig_counter_source {
	RIG_NETDEV = 1,	   /* /sys/class/net/NETDEV/statistics */
	RIG_ETHTOOL,	   /* ethtool -S */
	RIG_HW_COUNTERS,   /* /sys/class/infiniband/DEVICE/ports/N/hw_counters, else the device's */
	RIG_PORT_COUNTERS, /* /sys/class/infiniband/DEVICE/ports/N/counters */
	RIG_LINK,	   /* ethtool's netlink, by the names above */
	/* These count for the whole host. */
	RIG_LO,		 /* /sys/class/net/lo/statistics */
	RIG_TCP,	 /* TcpExt in /proc/net/netstat */
	RIG_TCP_MIB,	 /* Tcp in /proc/net/snmp */
	RIG_UDP,	 /* Udp in /proc/net/snmp */
	RIG_UDP6,	 /* /proc/net/snmp6 */
	RIG_OTHER_LINKS, /* the statistics of all netdevs but lo and those of soft RoCE */
	RIG_COUNTER_SOURCES,
};

/* Where a port has several counters in one role, their sum counts. */
enum rig_counter_role {
	RIG_NO_ROLE,
	RIG_WIRE_SENT,
	RIG_WIRE_RECEIVED,
	RIG_WIRE_PACKETS,  /* sent; needed where RIG_ACTIVITY is in packets */
	RIG_WIRE_PAUSES,   /* pause frames, which RIG_WIRE_SENT includes */
	RIG_ACTIVITY,	   /* all RDMA traffic that was sent, looped traffic too */
	RIG_INSIDE,	   /* it moves whenever traffic loops */
	RIG_ARRIVALS,	   /* it counts each packet of RIG_ACTIVITY but the looped ones */
	RIG_TAKEN_IN,	   /* all RDMA traffic that was received, looped traffic too */
	RIG_LOOKALIKES,	   /* packets that the host sent, which are no RDMA and count as arrivals */
	RIG_OTHER_NETDEVS, /* frames from elsewhere, which may count as arrivals too */
	RIG_BROADCASTS,	   /* bytes that the port sent, which are no RDMA and can count as inside */
	RIG_ACTIVITY_PACKETS, /* where RIG_ACTIVITY and RIG_TAKEN_IN are in bytes */
	RIG_TAKEN_IN_PACKETS,
	RIG_ERROR,
	RIG_BENIGN, /* an error counter that rises on healthy links too */
	RIG_COUNTER_ROLES,
};

/* Who is to blame when an error counter rises. */
enum rig_error_class {
	RIG_NO_CLASS,
	RIG_CABLE,	/* bits were damaged, or the link went down */
	RIG_CONGESTION, /* a port's buffers were full */
	RIG_HOST_DROP,	/* the host did not take a packet in time, or could not send one */
	RIG_RETRY,	/* the transport saw a gap or sent again; a packet was lost, or only late */
	RIG_TIMEOUT,	/* a card waited for an ACK in vain */
	RIG_PATH,	/* a packet was damaged before it reached this link, as in a switch */
	RIG_ERROR_CLASSES,
};

extern const char *const rig_error_class_names[RIG_ERROR_CLASSES];
extern const char *const rig_counter_source_names[RIG_COUNTER_SOURCES];
extern const char *const rig_counter_role_names[RIG_COUNTER_ROLES];

struct rig_counter {
	enum rig_counter_role role;
	enum rig_counter_source source;
	char name[RIG_NAME_SIZE];
	int unit; /* bytes to a count, or RIG_PACKETS */
	int bits; /* set if it stops at the greatest value of so many bits */
	enum rig_error_class error_class;
	bool counts_flaps; /* and not damaged packets */
	bool is_iwarps;	   /* it stands still on RoCE */
};

/* A row of the table, or what calibration has made of one. */
struct rig_driver {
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
	enum rig_transport transport;

	/* Its counters. */
	bool physical;	     /* the wire counters are known to be the port's own */
	bool calibrated;     /* and passed the control on this host */
	int refresh_ms;	     /* how stale a reading can be */
	int surplus_percent; /* how far headers may lift the wire count above the RDMA count */
	struct rig_counter counters[RIG_MAX_DRIVER_COUNTERS + 1];
};

#define rig_foreach_counter(counter, driver) \
	for (const struct rig_counter *counter = (driver)->counters; (counter)->role; (counter)++)

/*
 * Never NULL. A driver that is not known has only error counters, a virtual function none.
 * In a snapshot without details, every card's driver is one that is not known.
 */
const struct rig_driver *rig_driver_of(const struct rig_port *port);
/* The soft driver of that transport or that name, or NULL. */
const struct rig_driver *rig_soft_driver(enum rig_transport transport);
const struct rig_driver *rig_soft_driver_named(const char *name);
/* The first in that role, or NULL. */
const struct rig_counter *rig_driver_counter(const struct rig_driver *driver,
					     enum rig_counter_role role);

/* The counters of a veth or a virtual function may be right, but what they count is no wire. */
bool rig_port_has_wire(const struct rig *rig, const struct rig_port *port);

static inline bool rig_counter_is_hosts(const struct rig_counter *counter)
{
	return counter->source >= RIG_LO;
}

/* Absent is not zero. */
struct rig_count {
	bool known;
	uint64_t value;
};

/* In bytes, unless it counts packets. A counter that was reset or is full gives no rise. */
struct rig_count rig_counter_rise(const struct rig_counter *counter, struct rig_count before,
				  struct rig_count after);

#endif
