/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What was seen while a command ran, and whether that proves a crossing. */
#ifndef RIG_VERDICT_H
#define RIG_VERDICT_H

#include "rig/decide/loop.h"
#include "rig/model/counters.h"
#include "rig/model/resource.h"

struct rig_port_history {
	struct rig_sample rise;
	bool looped;	/* a connection of the command stayed on this port, or in the host */
	bool foreign;	/* another process had a connection here */
	bool untraced;	/* a connection of the command had a far end that was never seen */
	bool unsure;	/* its QP numbers fitted a connection on this port as well as a crossing */
	bool datagrams; /* the command had a QP here that has no one peer */
};

/* The command had a connection end on @from whose far end was on @to. */
struct rig_reach {
	const struct rig_port *from, *to;
};

/* One end of a connection, remembered for as long as it exists. */
struct rig_connection {
	const struct rig_port *port;
	uint32_t number, remote_number;
	bool own, traced, present;
};

struct rig_history {
	struct rig_port_history *ports; /* one for each of the rig's ports */
	RIG_LIST(struct rig_reach) reaches;
	RIG_LIST(struct rig_connection) connections;
	size_t traced_ends; /* of the command, closed ones too */
	struct rig_count lo_bytes;
	double seconds;
	bool has_gaps; /* a look at the connections failed */
};

enum rig_verdict_kind { RIG_CROSSED, RIG_LOOPED, RIG_PARTIAL, RIG_IDLE, RIG_UNPROVEN };

struct rig_verdict {
	enum rig_verdict_kind kind;
	bool physical;
	const struct rig_port *port[2]; /* the loop that the wire bytes are of, or NULL */
	struct rig_count wire_bytes[2]; /* sent by each of those */
	struct rig_text reason;
};

int rig_history_init(const struct rig *rig, struct rig_history *history);
void rig_history_free(struct rig_history *history);
struct rig_port_history *rig_history_of(const struct rig *rig, const struct rig_history *history,
					const struct rig_port *port);
/* Adds one look at the connections. @is_own says whether a pid is the command's. */
void rig_history_note(const struct rig *rig, const struct rig_resources *resources,
		      bool (*is_own)(int pid), struct rig_history *history);
/* The time to let pass after a look that took @look_us of CPU time, @watched_ms into the run. */
int rig_history_pause_ms(const struct rig_history *history, int64_t look_us, int64_t watched_ms);

/* @expected may be NULL. With @binding, a crossing on any other loop proves nothing. */
struct rig_verdict rig_judge(const struct rig *rig, const struct rig_history *history,
			     const struct rig_loop *expected, bool binding);
const char *rig_verdict_name(enum rig_verdict_kind kind);

#endif
