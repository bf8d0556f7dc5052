/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The verdict. Whatever is missing, and whatever is left over, makes it "unproven". */
#include "proof/judge.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "proof/counter_checks.h"

#define MOST_NAMED_LOOPS 3

struct hearing {
	const struct rig *rig;
	const struct rig_ledger *ledger;
	const struct rig_question *question;
	struct rig_evidence evidence;

	struct rig_crossing *crossings; /* a square table by the ports' indexes, the lower first */
	RIG_LIST(struct rig_crossing *) used;
	const struct rig_port **partners; /* for each port, the other of such a crossing, or NULL */
	uint64_t looped, named_loops;
	struct rig_text guilty;
	const struct rig_connection *stray; /* one whose course is not known */

	struct rig_verdict verdict;
};

const char *rig_verdict_name(enum rig_verdict_kind kind)
{
	static const char *const names[] = {
		[RIG_UNPROVEN] = "unproven", [RIG_CROSSED] = "crossed", [RIG_LOOPED] = "looped",
		[RIG_PARTIAL] = "partial",   [RIG_IDLE] = "idle",
	};

	return names[kind];
}

/* Returns false, so that a check can end with it. */
static bool conclude(struct hearing *h, enum rig_verdict_kind kind, struct rig_text reason)
{
	h->verdict.kind = kind;
	h->verdict.reason = reason;
	return false;
}

#define doubt(h, ...) conclude(h, RIG_UNPROVEN, rig_format(__VA_ARGS__))

static void name_guilty(struct hearing *h, const struct rig_connection *connection)
{
	const struct rig_port *from = rig_end_port(h->rig, &connection->from),
			      *to = rig_end_port(h->rig, &connection->to);
	int pid = connection->from.pid > 0 ? connection->from.pid : connection->to.pid;
	struct rig_text owner =
		pid == RIG_KERNEL_PID ? rig_format("the kernel") : rig_format("pid %d", pid);

	if (h->named_loops++ == MOST_NAMED_LOOPS)
		rig_join(&h->guilty, ", ", "and more");
	if (h->named_loops > MOST_NAMED_LOOPS)
		return;
	rig_join(
		&h->guilty, ", ",
		!to || from == to
			? rig_format("%.20s on %s", owner.text, from->name).text
			: rig_format("%.20s from %s to %s %s", owner.text, from->name, to->name,
				     connection->through_lo ? "through lo" : "on one physical port")
				  .text);
}

static bool add_to_crossing(struct hearing *h, const struct rig_connection *connection)
{
	size_t low = (size_t)MIN(connection->from.port, connection->to.port),
	       high = (size_t)MAX(connection->from.port, connection->to.port);
	struct rig_crossing *crossing = &h->crossings[low * h->rig->ports.count + high];

	if (!crossing->port[0]) {
		struct rig_crossing **slot = rig_append(h->used);

		if (!slot)
			return false;
		*slot = crossing;
		crossing->port[0] = &h->rig->ports.items[low];
		crossing->port[1] = &h->rig->ports.items[high];
		h->partners[low] = crossing->port[1];
		h->partners[high] = crossing->port[0];
	}
	crossing->count += (uint64_t)connection->count;
	crossing->least_bytes += (uint64_t)connection->least_bytes;
	crossing->most_bytes += (uint64_t)connection->most_bytes;
	crossing->has_payload |= connection->payload == RIG_PAYLOAD_MOVED;
	crossing->has_unread_payload |= connection->payload == RIG_PAYLOAD_UNKNOWN;
	return true;
}

static bool hear(struct hearing *h, const struct rig_connection *connection)
{
	if (!rig_connection_is_within(connection, h->question->interval))
		return true;
	h->verdict.connection_count += (uint64_t)connection->count;
	switch (rig_connection_course(h->rig, connection)) {
	case RIG_COURSE_ACROSS:
		return add_to_crossing(h, connection);
	case RIG_COURSE_INSIDE:
		h->looped += (uint64_t)connection->count;
		name_guilty(h, connection);
		return true;
	default:
		if (!h->stray)
			h->stray = connection;
		return true;
	}
}

static bool hear_all(struct hearing *h)
{
	size_t ports = h->rig->ports.count;
	bool heard;

	h->crossings = calloc(ports * ports + 1, sizeof(*h->crossings));
	h->partners = calloc(ports + 1, sizeof(const struct rig_port *));
	heard = h->crossings && h->partners;
	rig_foreach(connection, h->ledger->connections)
		heard = heard && hear(h, connection);
	rig_foreach(connection, h->ledger->folded)
		heard = heard && hear(h, connection);

	rig_foreach(used, h->used) {
		struct rig_crossing *crossing = *used;
		int64_t moved = MIN(rig_ledger_port(h->ledger, crossing->port[0])->engine_bytes,
				    rig_ledger_port(h->ledger, crossing->port[1])->engine_bytes);

		if (moved > 0) {
			crossing->has_payload = true;
			crossing->least_bytes = MAX(crossing->least_bytes, (uint64_t)moved);
		}
	}
	return heard;
}

/* The protection domains that were made on the port's device, and that no source accounts for. */
static bool has_domains_beyond(const struct rig_port_ledger *entry, int64_t known)
{
	return entry->domains_made < 0 ||
	       (uint64_t)entry->domains_made != (uint64_t)entry->domains_recorded +
							(uint64_t)entry->domains_foreign +
							(uint64_t)known;
}

/* Whether the command can have had a connection on @port that the ledger lacks. */
static bool may_have_missed(const struct hearing *h, const struct rig_port *port)
{
	const struct rig_port_ledger *entry = rig_ledger_port(h->ledger, port);

	if (h->ledger->sources.engine ||
	    (entry->domains_made < 0 && port->state != RIG_PORT_ACTIVE && !entry->has_hidden_qps))
		return false;
	return entry->has_hidden_qps || has_domains_beyond(entry, 0) ||
	       (h->ledger->sources.notes_lost && entry->domains_made);
}

static bool is_complete(const struct hearing *h)
{
	const struct rig_sources *sources = &h->ledger->sources;

	rig_foreach(port, h->rig->ports)
		if (may_have_missed(h, port))
			return false;
	return (sources->recorder || sources->engine) && !sources->unknown_device &&
	       !h->ledger->left_running.pid;
}

static bool is_expected(const struct hearing *h, const struct rig_crossing *crossing)
{
	const struct rig_port *const *port = h->question->port;

	return (crossing->port[0] == port[0] && crossing->port[1] == port[1]) ||
	       (crossing->port[0] == port[1] && crossing->port[1] == port[0]);
}

static void describe_loop(struct hearing *h)
{
	const struct rig_port *const *port = h->question->port;
	bool keeps_to_question = port[0] && (h->question->binding || !h->used.count);
	struct rig_verdict *verdict = &h->verdict;

	rig_foreach(used, h->used)
		keeps_to_question |= is_expected(h, *used);
	if (!keeps_to_question && !h->used.count)
		return;
	if (!keeps_to_question)
		port = h->used.items[0]->port;

	verdict->physical = verdict->calibrated = true;
	rig_foreach(each, h->rig->ports) {
		if (each != port[0] && each != port[1] && !h->partners[each - h->rig->ports.items])
			continue;
		verdict->physical &= rig_ledger_port(h->ledger, each)->physical &&
				     rig_port_has_wire(h->rig, each);
		verdict->calibrated &= rig_ledger_port(h->ledger, each)->calibrated;
	}
	for (int side = 0; side < 2; side++) {
		verdict->port[side] = port[side];
		verdict->wire_bytes[side] = rig_ledger_rise(h->ledger, port[side], RIG_WIRE_SENT,
							    h->question->interval);
	}
}

static bool ledger_is_closed(struct hearing *h)
{
	const struct rig_ledger *ledger = h->ledger;

	if (ledger->left_running.pid)
		return doubt(h, "The command left a process running, which can still connect%s.",
			     ledger->left_running.pid > 0
				     ? rig_format(": %s, pid %d", ledger->left_running.name,
						  ledger->left_running.pid)
					       .text
				     : "");
	if (ledger->sources.unknown_device)
		return doubt(h, "An RDMA device was added or renamed while the command ran.");
	if (ledger->peer_elsewhere.family)
		return doubt(h, "The peer %.60s is not on this host, so it was left alone.",
			     rig_ip_text(&ledger->peer_elsewhere).text);
	if (!h->stray)
		return true;
	if (h->stray->to.port == RIG_NO_PORT)
		return doubt(h, "A connection on %s has no far end on this host.",
			     rig_end_port(h->rig, &h->stray->from)->name);
	return doubt(
		h, "One end of a connection from %s to %s was not the command's, or was not seen.",
		rig_end_port(h->rig, &h->stray->from)->name,
		rig_end_port(h->rig, &h->stray->to)->name);
}

static struct rig_text foreign_owner(const struct rig_port_ledger *entry)
{
	if (entry->foreign_pid == RIG_KERNEL_PID)
		return rig_format("The kernel");
	return entry->foreign_pid ? rig_format("Another process (pid %d)", entry->foreign_pid)
				  : rig_format("Another process");
}

/* Counters can stand in for sequence numbers only if nobody else can have moved them. */
static bool has_payload(const struct hearing *h, const struct rig_crossing *crossing)
{
	if (crossing->has_payload)
		return true;
	/* A card may not keep its sequence numbers up to date. */
	if (!crossing->has_unread_payload && rig_port_is_soft(crossing->port[0]))
		return false;
	for (int side = 0; side < 2; side++) {
		const struct rig_port_ledger *entry =
			rig_ledger_port(h->ledger, crossing->port[side]);

		if (entry->has_other_users || entry->has_foreign_connection ||
		    has_domains_beyond(entry, entry->domains_polled))
			return false;
	}
	return rig_activity_shows_payload(&h->evidence, crossing);
}

static bool crossing_holds(struct hearing *h, const struct rig_crossing *crossing)
{
	struct rig_text reason;

	if (h->question->binding && !is_expected(h, crossing))
		return doubt(h, "A connection joined %s and %s, which is not the named loop.",
			     crossing->port[0]->name, crossing->port[1]->name);
	for (int side = 0; side < 2; side++) {
		const struct rig_port_ledger *entry =
			rig_ledger_port(h->ledger, crossing->port[side]);

		if (entry->has_foreign_connection)
			return doubt(
				h,
				"%s had a connection on %s, and the counters are the whole port's.",
				foreign_owner(entry).text, crossing->port[side]->name);
	}
	reason = rig_check_wire(&h->evidence, crossing);
	return !*reason.text || conclude(h, RIG_UNPROVEN, reason);
}

static bool is_off_the_loop(const struct hearing *h, const struct rig_port *port)
{
	return h->question->port[0] && port != h->question->port[0] && port != h->question->port[1];
}

static bool unseen_traffic_is_ruled_out(struct hearing *h, const struct rig_port *port)
{
	struct rig_count activity =
		rig_ledger_rise(h->ledger, port, RIG_ACTIVITY, h->question->interval);
	const struct rig_port *partner = h->partners[port - h->rig->ports.items];
	struct rig_text reason = rig_check_nothing_looped(&h->evidence, port, partner);

	if (*reason.text)
		return doubt(
			h,
			"Not all on %s was recorded, and an unseen loop is not ruled out: %.160s.",
			port->name, reason.text);
	if (activity.value && !partner && !rig_ledger_port(h->ledger, port)->has_foreign_connection)
		return doubt(h,
			     "%s sent RDMA traffic of no connection that was seen; it may have "
			     "been too brief.",
			     port->name);
	return true;
}

static void judge_payload(struct hearing *h)
{
	rig_foreach(used, h->used)
		if (!crossing_holds(h, *used))
			return;
	rig_foreach(port, h->rig->ports)
		if (may_have_missed(h, port) && !unseen_traffic_is_ruled_out(h, port))
			return;
	conclude(h, RIG_CROSSED,
		 rig_format("Every connection joined two ports, and their counters agree."));
}

static bool was_unused(struct hearing *h, const struct rig_port *port)
{
	const struct rig_port_ledger *entry = rig_ledger_port(h->ledger, port);
	struct rig_text traffic = rig_check_quiet(&h->evidence, port);

	if (entry->engine_bytes > 0)
		return doubt(h, "RDMA netlink did not show the connection on %s.", port->name);
	/* The command may have worked through a daemon, or through the kernel. */
	if (entry->has_foreign_connection && *traffic.text && !is_off_the_loop(h, port))
		return doubt(h, "No payload of the command was seen. %s used %s.",
			     foreign_owner(entry).text, port->name);
	if (!may_have_missed(h, port))
		return true;
	if (!entry->has_foreign_connection && !h->used.count &&
	    rig_activity_stayed_inside(&h->evidence, port))
		return conclude(h, RIG_LOOPED,
				rig_format("%s had RDMA traffic that never left the port, of a "
					   "process that was not recorded.",
					   port->name));
	if (*traffic.text)
		return doubt(h,
			     "Not all on %s was recorded, and %.100s; a connection may have been "
			     "too brief to see.",
			     port->name, traffic.text);
	return unseen_traffic_is_ruled_out(h, port);
}

static void judge_without_payload(struct hearing *h)
{
	rig_foreach(used, h->used) {
		if ((*used)->has_unread_payload) {
			doubt(h,
			      "Connections joined %s and %s, but whether they carried payload "
			      "could not be read.",
			      (*used)->port[0]->name, (*used)->port[1]->name);
			return;
		}
	}
	rig_foreach(port, h->rig->ports)
		if (!was_unused(h, port))
			return;
	conclude(h, RIG_IDLE,
		 rig_format(h->used.count ? "The command's connections carried no payload."
					  : "The command made no RDMA traffic."));
}

static void judge(struct hearing *h)
{
	bool moved = false, may_have_moved = false;

	rig_foreach(used, h->used) {
		moved |= has_payload(h, *used);
		may_have_moved |= (*used)->has_unread_payload;
	}
	if (h->looped)
		conclude(h, moved || may_have_moved ? RIG_PARTIAL : RIG_LOOPED,
			 rig_format("%" PRIu64 " of %" PRIu64
				    " connections stayed inside the host: %.240s.",
				    h->looped, h->verdict.connection_count, h->guilty.text));
	else if (!ledger_is_closed(h))
		return;
	else if (moved)
		judge_payload(h);
	else
		judge_without_payload(h);
}

struct rig_verdict rig_judge(const struct rig_ledger *ledger, const struct rig_question *question)
{
	struct hearing h = { ledger->rig, ledger, question, { ledger, question->interval } };

	if (hear_all(&h)) {
		h.verdict.complete = is_complete(&h);
		describe_loop(&h);
		judge(&h);
	} else {
		doubt(&h, "Memory ran out.");
	}
	free(h.crossings);
	free(h.partners);
	free(h.used.items);
	return h.verdict;
}
