/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The evidence of one run, as it was collected. Times are in milliseconds from its start. */
#ifndef PROOF_LEDGER_H
#define PROOF_LEDGER_H

#include "model/drivers.h"
#include "model/resource.h"

/* So many looped connections are kept one by one, and so many others. The rest are folded. */
#define RIG_LISTED_CONNECTIONS 1000
/* In place of an index into the rig's ports. */
#define RIG_NO_PORT (-1)
#define RIG_UNKNOWN (-1)

struct rig_reading {
	int64_t ms;
	int64_t value; /* or RIG_UNKNOWN */
	int64_t drift; /* of RDMA's activity: its rise while the port's counters were read */
};

struct rig_series {
	struct rig_counter counter;
	RIG_LIST(struct rig_reading) readings;
};

enum rig_payload {
	RIG_PAYLOAD_UNKNOWN,
	RIG_PAYLOAD_NONE,
	RIG_PAYLOAD_SENT, /* and the receiver does not show whether it arrived */
	RIG_PAYLOAD_ARRIVED,
	RIG_PAYLOADS,
};

/* A QP that is connected to itself. */
enum rig_self {
	RIG_NOT_SELF,
	RIG_SELF_READS,	    /* it allowed no remote writes, or carried nothing */
	RIG_SELF_UNCOUNTED, /* the same, but its last sequence numbers are not known */
	RIG_SELF_WRITES,
};

struct rig_connection_end {
	int port;
	int pid;
	int qp;
	struct rig_ip address;
};

/* Two QPs of the command, or the address handles that lead from one port to another. */
struct rig_connection {
	struct rig_connection_end from, to;
	bool has_both_ends; /* else .to is what the address of the far end says */
	bool is_datagram, is_multicast;
	bool through_lo;   /* the kernel routes it inside the host */
	bool was_rerouted; /* its TCP may have left the ports, for a while or altogether */
	enum rig_self to_itself;
	enum rig_payload payload;
	int64_t least_bytes, packets; /* that arrived, both ways together */
	int64_t first_ms, last_ms;
	int64_t count;
};

/* The counts of protection domains and QPs are the device's, and stand with each of its ports. */
struct rig_port_ledger {
	bool physical, calibrated;
	int surplus_percent;
	RIG_LIST(struct rig_series) series;

	int64_t domains_made; /* or RIG_UNKNOWN */
	int64_t domains_recorded;
	int64_t domains_polled; /* of the command, and not recorded */
	int64_t domains_foreign;
	int64_t qps_unseen;   /* made in the run, and no source knows whether they connected */
	bool has_hidden_qps;  /* the command had QPs here that were not recorded */
	bool has_other_users; /* another process had a protection domain here */
	bool has_foreign_connection;
	int foreign_pid;      /* whose that was; 0 if not known, or RIG_KERNEL_PID */
	int64_t engine_bytes; /* the payload that the traffic engine moved, both ways together */
};

struct rig_sources {
	bool recorder;
	bool engine; /* the tool made every connection itself */
	bool notes_lost;
	bool unknown_device; /* one came that the snapshot lacks */
	bool shared_memory;  /* the command made an MPI window there */
	bool counts_cm_requests;
	int64_t cm_requests; /* each costs packets, whether it leads to a connection or not */
	int64_t polls, failed_polls;
};

struct rig_ledger {
	const struct rig *rig;
	struct rig_sources sources;
	RIG_LIST(struct rig_port_ledger) ports; /* one for each of the rig's */
	RIG_LIST(struct rig_connection) connections;
	RIG_LIST(struct rig_connection) folded; /* each stands for .count that are alike */
	size_t listed[2]; /* of .connections: those that did not loop, and those that did */
	struct rig_process left_running;
	struct rig_ip peer_elsewhere; /* one that the command named, and that is not on this host */
};

struct rig_interval {
	int64_t from_ms, to_ms;
};

enum rig_course {
	RIG_COURSE_UNKNOWN, /* its far end is elsewhere, another's, or was not seen */
	RIG_COURSE_INSIDE,
	RIG_COURSE_ACROSS,
};

/* These return 0 or -ENOMEM. Every port begins with its row of the table. */
int rig_ledger_init(struct rig_ledger *ledger, const struct rig *rig);
/* Counters that the port has already keep their readings. */
int rig_ledger_use_driver(struct rig_ledger *ledger, const struct rig_port *port,
			  const struct rig_driver *driver);
int rig_ledger_add_connection(struct rig_ledger *ledger, const struct rig_connection *connection);
void rig_ledger_free(struct rig_ledger *ledger);

struct rig_port_ledger *rig_ledger_port(const struct rig_ledger *ledger,
					const struct rig_port *port);
/* NULL for RIG_NO_PORT. */
const struct rig_port *rig_end_port(const struct rig *rig, const struct rig_connection_end *end);
enum rig_course rig_connection_course(const struct rig *rig,
				      const struct rig_connection *connection);
/* In all that a verdict rests on. */
bool rig_connections_are_alike(const struct rig_connection *a, const struct rig_connection *b);
bool rig_connection_is_within(const struct rig_connection *connection,
			      struct rig_interval interval);

/* Whether protection domains were made on the device that no source accounts for. */
bool rig_has_unseen_domains(const struct rig_port_ledger *entry);
/* Whether the command can have had a QP on @port that the ledger lacks. */
bool rig_ledger_may_lack_qps(const struct rig_ledger *ledger, const struct rig_port *port);

/* The last reading that is no later than @ms. */
struct rig_count rig_series_value(const struct rig_series *series, int64_t ms);
struct rig_count rig_series_rise(const struct rig_series *series, struct rig_interval interval);
/* The port's first counter in that role, or NULL. */
const struct rig_counter *rig_ledger_counter(const struct rig_ledger *ledger,
					     const struct rig_port *port,
					     enum rig_counter_role role);
/* Of all the port's counters in that role together. */
struct rig_count rig_ledger_rise(const struct rig_ledger *ledger, const struct rig_port *port,
				 enum rig_counter_role role, struct rig_interval interval);

#endif
