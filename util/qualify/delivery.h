/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whether every packet arrived once, and who is to blame if not. */
#ifndef QUALIFY_DELIVERY_H
#define QUALIFY_DELIVERY_H

#include "model/drivers.h"
#include "proof/facts.h"
#include "traffic/engine.h"

/* What each port of a loop sent, compared with what the other received. */

enum delivery_unit {
	DELIVERY_UNKNOWN,
	DELIVERY_PACKETS,
	DELIVERY_SEGMENTS, /* of the connections' TCP sockets */
};

/* Arrays are by the side that the packets leave. */
struct delivery {
	enum delivery_unit unit; /* unknown if the packets cannot be accounted for */
	uint64_t sent[2], received[2];
	uint64_t lost[2], duplicated[2];
	uint64_t never_left[2]; /* the host dropped these; they are not among the lost */
	bool has_resent;
	bool is_shared; /* others used a port, so the counts are not ours alone */
};

/*
 * In a total, a loss and a later duplicate would cancel. So the meter closes an interval whenever
 * the engine is at rest, and adds up the intervals' losses and duplicates separately.
 */
struct delivery_meter {
	const struct snapshot *snap;
	const struct path *path;
	const struct engine *engine;
	int refresh_ms;
	enum delivery_unit unit; /* unknown once an interval could not be accounted for */
	struct delivery closed;	 /* the sum of the closed intervals */

	/* The open interval: two readings of the two ports, or of the connections' sockets. */
	struct port ports[2];
	struct snapshot pair;
	struct ledger ledger;
	struct socket_counts {
		struct packet_count way[2];
		uint64_t resent_bytes;
	} sockets[2];

	uint64_t spare_duplicates[2]; /* so many more are excused */
	int64_t sentinels[2];	      /* from each device's last sentinel PD */
};

/* @drivers has one for each side. The meter must not move until it is closed. */
void delivery_open(struct delivery_meter *meter, const struct snapshot *snap,
		   const struct path *path, const struct driver *drivers,
		   const struct engine *engine);
void delivery_close(struct delivery_meter *meter);
/* These are for when the engine is open and at rest. */
void delivery_start(struct delivery_meter *meter);
/*
 * All since the start. If @is_patient, it waits for packets that are still on their way, and
 * closes the interval. Otherwise it closes only an interval in which all is accounted for.
 */
struct delivery delivery_read(struct delivery_meter *meter, bool is_patient);
/* bystanders.c: whether others have a QP on the ports, or have made a PD since the last call. */
bool delivery_sees_bystanders(struct delivery_meter *meter);

/* These do no I/O. */
struct delivery delivery_of(enum delivery_unit unit, const struct packet_count way[2]);
/* Adds all since the start to the open @interval. Returns whether that has been closed. */
bool delivery_take(struct delivery_meter *meter, struct delivery *interval, bool is_settled);
/* The packets that were lost or duplicated, or never left. */
uint64_t delivery_faults(const struct delivery *delivery);
bool delivery_is_whole(const struct delivery *delivery);

/* What a loop's error counters and missing packets amount to, and who is to blame. No I/O. */

enum fault {
	FAULT_LOST,
	FAULT_DUPLICATED,
	FAULT_CABLE,
	FAULT_CONGESTION,
	FAULT_HOST_DROP,
	FAULT_UNEXPLAINED_RETRIES, /* where packets cannot be accounted for */
	FAULT_TIMEOUT,		   /* of a card's ACK */
	FAULTS,
};

extern const char *const fault_names[FAULTS];

struct faults {
	uint64_t count[FAULTS];
	struct text detail[FAULTS]; /* which counters, or which way */
	uint64_t doubtful;	    /* not in .count, since they may be those of other traffic */
	uint64_t retries;	    /* all that the retry counters rose by */
	struct text retry_counters;
	bool is_shared, has_doubtful_drops;
	bool sees_retries, sees_damage; /* both ports have such a counter, and it could be read */
	bool are_retries_late;		/* every packet arrived, and once */
};

struct faults faults_count(const struct ledger *ledger, const struct port *const port[2],
			   struct interval interval, const struct delivery *delivery);
/* Whether a counter's rise says nothing against this loop. */
bool faults_excuse(const struct counter *counter, const struct delivery *delivery);
uint64_t faults_total(const struct faults *faults);
/* A sentence on one kind whose count is not 0. */
struct text faults_text(const struct faults *faults, enum fault fault);

/* The flaps and cable errors of one port's own link. */
struct link_faults {
	bool is_known; /* its flaps could be counted, and no counter was reset */
	uint64_t count;
	struct text counters;
};

/* From a reading in one ledger to a reading in the same or a later one. */
struct link_faults faults_of_link(const struct port_ledger *first, int64_t from_ms,
				  const struct port_ledger *last, int64_t to_ms);

#endif
