/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The evidence of one run, as it was collected. Times are in milliseconds from its start. */
#ifndef PROOF_LEDGER_H
#define PROOF_LEDGER_H

#include "model/drivers.h"
#include "model/resource.h"

/* So many looped connections are kept one by one, and so many others. The rest are folded. */
#define LISTED_CONNECTIONS 1000
/* In place of an index into the snapshot's ports. */
#define NO_PORT (-1)
#define VALUE_UNKNOWN (-1)

struct reading {
	int64_t ms;
	int64_t value; /* or VALUE_UNKNOWN */
	int64_t drift; /* of RDMA's activity: its rise while the port's counters were read */
};

struct series {
	struct counter counter;
	LIST_OF(struct reading) readings;
};

enum payload_state {
	PAYLOAD_UNKNOWN,
	PAYLOAD_NONE,
	PAYLOAD_SENT, /* and the receiver does not show whether it arrived */
	PAYLOAD_ARRIVED,
	PAYLOAD_KINDS,
};

/* A QP that is connected to itself. */
enum self_connection {
	SELF_NOT,
	SELF_READS,	/* it allowed no remote writes, or carried nothing */
	SELF_UNCOUNTED, /* the same, but its last sequence numbers are not known */
	SELF_WRITES,
};

struct connection_end {
	int port;
	int pid;
	int qp;
	struct ip_addr address;
};

/* Two QPs of the command, or the address handles that lead from one port to another. */
struct connection {
	struct connection_end from, to;
	bool has_both_ends; /* else .to is what the address of the far end says */
	bool is_datagram, is_multicast;
	bool through_lo;   /* the kernel routes it inside the host */
	bool was_rerouted; /* its TCP may have left the ports, for a while or altogether */
	enum self_connection to_itself;
	enum payload_state payload;
	int64_t least_bytes, packets; /* that arrived, both ways together */
	int64_t first_ms, last_ms;
	int64_t count;
};

/* The counts of protection domains and QPs are the device's, and stand with each of its ports. */
struct port_ledger {
	bool physical, calibrated;
	int surplus_percent;
	LIST_OF(struct series) series;

	int64_t pds_made; /* or VALUE_UNKNOWN */
	int64_t pds_recorded;
	int64_t pds_polled; /* of the command, and not recorded */
	int64_t pds_foreign;
	int64_t qps_unseen;   /* made in the run, and no source knows whether they connected */
	bool has_hidden_qps;  /* the command had QPs here that were not recorded */
	bool has_other_users; /* another process had a protection domain here */
	bool has_foreign_connection;
	int foreign_pid;      /* whose that was; 0 if not known, or KERNEL_PID */
	int64_t engine_bytes; /* the payload that the traffic engine moved, both ways together */
};

struct ledger_sources {
	bool recorder;
	bool engine; /* the tool made every connection itself */
	bool records_lost;
	bool unknown_device; /* one came that the snapshot lacks */
	bool shared_memory;  /* the command made an MPI window there */
	bool counts_cm_requests;
	int64_t cm_requests; /* each costs packets, whether it leads to a connection or not */
	int64_t polls, failed_polls;
};

struct ledger {
	const struct snapshot *snap;
	struct ledger_sources sources;
	LIST_OF(struct port_ledger) ports; /* one for each of the snapshot's */
	LIST_OF(struct connection) connections;
	LIST_OF(struct connection) folded; /* each stands for .count that are alike */
	size_t listed[2]; /* of .connections: those that did not loop, and those that did */
	struct process left_running;
	struct ip_addr
		peer_elsewhere; /* one that the command named, and that is not on this host */
};

struct interval {
	int64_t from_ms, to_ms;
};

enum locality {
	LOCALITY_UNKNOWN, /* its far end is elsewhere, another's, or was not seen */
	LOCALITY_INSIDE,
	LOCALITY_ACROSS,
};

/* These return 0 or -ENOMEM. Every port begins with its row of the table. */
int ledger_init(struct ledger *ledger, const struct snapshot *snap);
/* Counters that the port has already keep their readings. */
int ledger_use_driver(struct ledger *ledger, const struct port *port, const struct driver *driver);
int ledger_add_connection(struct ledger *ledger, const struct connection *connection);
void ledger_free(struct ledger *ledger);

struct port_ledger *ledger_port(const struct ledger *ledger, const struct port *port);
/* NULL for NO_PORT. */
const struct port *end_port(const struct snapshot *snap, const struct connection_end *end);
enum locality connection_locality(const struct snapshot *snap, const struct connection *connection);
/* In all that a verdict rests on. */
bool connections_are_alike(const struct connection *a, const struct connection *b);
bool connection_is_within(const struct connection *connection, struct interval interval);

/* Whether protection domains were made on the device that no source accounts for. */
bool has_unseen_pds(const struct port_ledger *entry);
/* Whether the command can have had a QP on @port that the ledger lacks. */
bool ledger_may_lack_qps(const struct ledger *ledger, const struct port *port);

/* The last reading that is no later than @ms. */
struct count series_value(const struct series *series, int64_t ms);
struct count series_rise(const struct series *series, struct interval interval);
/* The port's first counter in that role, or NULL. */
const struct counter *ledger_counter(const struct ledger *ledger, const struct port *port,
				     enum counter_role role);
/* Of all the port's counters in that role together. */
struct count ledger_rise(const struct ledger *ledger, const struct port *port,
			 enum counter_role role, struct interval interval);

#endif
