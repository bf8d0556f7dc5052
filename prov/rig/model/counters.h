/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which of a driver's counters tell the truth about the cable, and what they did over a time. */
#ifndef RIG_COUNTERS_H
#define RIG_COUNTERS_H

#include "rig/model/snapshot.h"

#define RIG_MAX_ERROR_COUNTERS 16

enum rig_counter_source {
	RIG_NETDEV = 1,	  /* /sys/class/net/NETDEV/statistics */
	RIG_ETHTOOL,	  /* ethtool -S */
	RIG_TCP,	  /* TcpExt in /proc/net/netstat, which counts for the whole host */
	RIG_HW_COUNTERS,  /* /sys/class/infiniband/DEVICE/ports/N/hw_counters */
	RIG_PORT_COUNTERS /* /sys/class/infiniband/DEVICE/ports/N/counters */
};

struct rig_counter {
	enum rig_counter_source source;
	const char *name;
	bool benign; /* an error counter that rises on healthy links too */
	int bits;    /* set if it stops at the greatest value of so many bits */
};

/* The slots of a sample. Those from RIG_ERRORS on follow the driver's list of error counters. */
enum rig_counter_slot {
	RIG_WIRE_TX,
	RIG_WIRE_RX,
	RIG_WIRE_TX_PACKETS, /* set where RDMA activity is counted in packets, not in bytes */
	RIG_WIRE_TX_PAUSES,  /* pause frames, which RIG_WIRE_TX includes */
	RIG_RDMA_TX,	     /* all RDMA activity, looped traffic too */
	RIG_RDMA_TX_MORE,    /* a second part of it, where the driver splits it by family */
	RIG_ERRORS,
	RIG_COUNTER_SLOTS = RIG_ERRORS + RIG_MAX_ERROR_COUNTERS,
};

struct rig_driver {
	const char *name;
	bool physical;	     /* the wire counters are known to be the port's own */
	bool may_use_lo;     /* its traffic is TCP of the host's own stack */
	int wire_unit;	     /* bytes to a count of RIG_WIRE_TX and RIG_WIRE_RX */
	int refresh_ms;	     /* how stale a reading can be */
	int surplus_percent; /* how far headers may lift the wire count above the RDMA count */
	struct rig_counter counter[RIG_COUNTER_SLOTS];
};

/* Never NULL: a driver that is not known, and a virtual function, have no counters. */
const struct rig_driver *rig_driver_of(const struct rig_port *port);

/* Absent is not zero. */
struct rig_count {
	bool known;
	uint64_t value;
};

struct rig_sample {
	struct rig_count slot[RIG_COUNTER_SLOTS];
};

/* How far each counter rose, the wire's in bytes. One that was reset or is full is unknown. */
struct rig_sample rig_sample_rise(const struct rig_driver *driver, const struct rig_sample *before,
				  const struct rig_sample *after);

#endif
