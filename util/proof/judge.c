/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The verdict. Whatever is missing, and whatever is left over, makes it "unproven". */
#include "proof/judge.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "decide/loop.h"
#include "proof/counter_checks.h"

#define MOST_NAMED_LOOPS 3

struct judge {
	const struct rig *rig;
	const struct rig_ledger *ledger;
	const struct rig_question *question;
	struct rig_evidence evidence;

	struct rig_crossing *crossings; /* a square table by the ports' indexes, the lower first */
	RIG_LIST(struct rig_crossing *) used;
	uint64_t looped, named_loops;
	struct rig_text loop_owners;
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

void rig_question_name_group(struct rig_question *question, const struct rig *rig,
			     const char *group)
{
	question->binding = true;
	for (size_t i = 0; i < rig->ports.count; i++)
		question->in_group[i] = rig_group_size(group) > 2 &&
					rig_group_place(rig, group, &rig->ports.items[i]) >= 0;
}

/* Returns false, so that a check can end with it. */
static bool conclude(struct judge *j, enum rig_verdict_kind kind, struct rig_text reason)
{
	j->verdict.kind = kind;
	j->verdict.reason = reason;
	return false;
}

#define doubt(j, ...) conclude(j, RIG_UNPROVEN, rig_format(__VA_ARGS__))

static void name_loop_owner(struct judge *j, const struct rig_connection *connection)
{
	const struct rig_port *from = rig_end_port(j->rig, &connection->from),
			      *to = rig_end_port(j->rig, &connection->to);
	int pid = connection->from.pid > 0 ? connection->from.pid : connection->to.pid;
	struct rig_text owner =
		pid == RIG_KERNEL_PID ? rig_format("the kernel") : rig_format("pid %d", pid);

	if (j->named_loops++ == MOST_NAMED_LOOPS)
		rig_join(&j->loop_owners, ", ", "and more");
	if (j->named_loops > MOST_NAMED_LOOPS)
		return;
	rig_join(&j->loop_owners, ", ",
		 !to || from == to
			 ? rig_format("%.20s on %s", owner.text, from->name).text
			 : rig_format("%.20s from %s to %s %s", owner.text, from->name, to->name,
				      connection->through_lo ? "by a local route"
							     : "on one physical port")
				   .text);
}

static bool add_to_crossing(struct judge *j, const struct rig_connection *connection)
{
	size_t low = (size_t)MIN(connection->from.port, connection->to.port),
	       high = (size_t)MAX(connection->from.port, connection->to.port);
	struct rig_crossing *crossing = &j->crossings[low * j->rig->ports.count + high];

	if (!crossing->port[0]) {
		struct rig_crossing **slot = rig_append(j->used);

		if (!slot)
			return false;
		*slot = crossing;
		crossing->port[0] = &j->rig->ports.items[low];
		crossing->port[1] = &j->rig->ports.items[high];
		for (int side = 0; side < 2; side++) {
			struct rig_port_use *use = rig_port_use(&j->evidence, crossing->port[side]);

			use->partner = crossing->port[!side];
			use->partners++;
		}
	}
	crossing->count += (uint64_t)connection->count;
	crossing->least_bytes += (uint64_t)connection->least_bytes;
	crossing->packets += (uint64_t)connection->packets;
	crossing->payloads[connection->payload] = true;
	j->evidence.uses[connection->from.port].sends_multicast |=
		connection->is_multicast && connection->payload != RIG_PAYLOAD_NONE;
	return true;
}

static bool sort_connection(struct judge *j, const struct rig_connection *connection)
{
	if (!rig_connection_is_within(connection, j->question->interval))
		return true;
	switch (rig_connection_course(j->rig, connection)) {
	case RIG_COURSE_ACROSS:
		return add_to_crossing(j, connection);
	case RIG_COURSE_INSIDE:
		return true;
	default:
		if (!j->stray)
			j->stray = connection;
		return true;
	}
}

bool rig_is_unused_handle(const struct rig_verdict *verdict,
			  const struct rig_connection *connection)
{
	return connection->is_datagram && !connection->is_multicast &&
	       connection->from.port == connection->to.port &&
	       verdict->never_looped[connection->from.port];
}

static void count_connection(struct judge *j, const struct rig_connection *connection)
{
	if (!rig_connection_is_within(connection, j->question->interval) ||
	    rig_is_unused_handle(&j->verdict, connection))
		return;
	j->verdict.connection_count += (uint64_t)connection->count;
	if (rig_connection_course(j->rig, connection) == RIG_COURSE_INSIDE) {
		j->looped += (uint64_t)connection->count;
		name_loop_owner(j, connection);
	}
}

/* Programs put their own address among their peers', as newer fi_pingpong does. */
static void count_connections(struct judge *j)
{
	rig_foreach(port, j->rig->ports)
		j->verdict.never_looped[port - j->rig->ports.items] =
			rig_port_use(&j->evidence, port)->partners &&
			(rig_every_packet_arrived(&j->evidence, port) ||
			 !*rig_check_nothing_looped(&j->evidence, port, false).text);
	rig_foreach(connection, j->ledger->connections)
		count_connection(j, connection);
	rig_foreach(connection, j->ledger->folded)
		count_connection(j, connection);
}

static bool sort_connections(struct judge *j)
{
	size_t ports = j->rig->ports.count;
	bool ok;

	j->crossings = calloc(ports * ports + 1, sizeof(*j->crossings));
	j->evidence.uses = calloc(ports + 1, sizeof(*j->evidence.uses));
	ok = j->crossings && j->evidence.uses;
	rig_foreach(connection, j->ledger->connections)
		ok = ok && sort_connection(j, connection);
	rig_foreach(connection, j->ledger->folded)
		ok = ok && sort_connection(j, connection);

	rig_foreach(used, j->used) {
		struct rig_crossing *crossing = *used;
		int64_t moved = MIN(rig_ledger_port(j->ledger, crossing->port[0])->engine_bytes,
				    rig_ledger_port(j->ledger, crossing->port[1])->engine_bytes);

		if (moved > 0) {
			crossing->payloads[RIG_PAYLOAD_ARRIVED] = true;
			crossing->least_bytes = MAX(crossing->least_bytes, (uint64_t)moved);
		}
	}
	return ok;
}

static bool is_complete(const struct judge *j)
{
	const struct rig_sources *sources = &j->ledger->sources;

	rig_foreach(port, j->rig->ports)
		if (rig_ledger_may_lack_qps(j->ledger, port))
			return false;
	return (sources->recorder || sources->engine) && !sources->unknown_device &&
	       !j->ledger->left_running.pid;
}

static bool is_expected(const struct judge *j, const struct rig_crossing *crossing)
{
	const struct rig_port *const *port = j->question->port;

	return (crossing->port[0] == port[0] && crossing->port[1] == port[1]) ||
	       (crossing->port[0] == port[1] && crossing->port[1] == port[0]);
}

static bool is_in_group(const struct judge *j, const struct rig_port *port)
{
	return j->question->in_group[port - j->rig->ports.items];
}

static void describe_loop(struct judge *j)
{
	const struct rig_port *const *port = j->question->port;
	bool keeps_to_question =
		port[0] && ((j->question->binding && !is_in_group(j, port[0])) || !j->used.count);
	struct rig_verdict *verdict = &j->verdict;

	rig_foreach(used, j->used)
		keeps_to_question |= is_expected(j, *used);
	if (!keeps_to_question && !j->used.count)
		return;
	if (!keeps_to_question)
		port = j->used.items[0]->port;

	verdict->physical = verdict->calibrated = true;
	rig_foreach(each, j->rig->ports) {
		if (each != port[0] && each != port[1] &&
		    !rig_port_use(&j->evidence, each)->partners)
			continue;
		verdict->physical &= rig_ledger_port(j->ledger, each)->physical &&
				     rig_port_has_wire(j->rig, each);
		verdict->calibrated &= rig_ledger_port(j->ledger, each)->calibrated;
	}
	for (int side = 0; side < 2; side++) {
		verdict->port[side] = port[side];
		verdict->wire_bytes[side] = rig_ledger_rise(j->ledger, port[side], RIG_WIRE_SENT,
							    j->question->interval);
	}
}

static bool ledger_is_closed(struct judge *j)
{
	const struct rig_ledger *ledger = j->ledger;

	if (ledger->left_running.pid)
		return doubt(j, "The command left a process running, which can still connect%s.",
			     ledger->left_running.pid > 0
				     ? rig_format(": %s, pid %d", ledger->left_running.name,
						  ledger->left_running.pid)
					       .text
				     : "");
	if (ledger->sources.unknown_device)
		return doubt(j, "An RDMA device was added or renamed while the command ran.");
	if (ledger->peer_elsewhere.family)
		return doubt(j, "The peer %.60s is not on this host, so it was left alone.",
			     rig_ip_text(&ledger->peer_elsewhere).text);
	if (!j->stray)
		return true;
	if (j->stray->to.port == RIG_NO_PORT)
		return doubt(
			j, "The far end of a connection on %s is on another host, or was not seen.",
			rig_end_port(j->rig, &j->stray->from)->name);
	return doubt(
		j, "One end of a connection from %s to %s was not the command's, or was not seen.",
		rig_end_port(j->rig, &j->stray->from)->name,
		rig_end_port(j->rig, &j->stray->to)->name);
}

static struct rig_text foreign_owner(const struct rig_port_ledger *entry)
{
	if (entry->foreign_pid == RIG_KERNEL_PID)
		return rig_format("The kernel");
	return entry->foreign_pid ? rig_format("Another process (pid %d)", entry->foreign_pid)
				  : rig_format("Another process");
}

static bool may_have_payload(const struct rig_crossing *crossing)
{
	return crossing->payloads[RIG_PAYLOAD_UNKNOWN] || crossing->payloads[RIG_PAYLOAD_SENT];
}

static bool is_used_by_others(const struct judge *j, const struct rig_port *port)
{
	const struct rig_port_ledger *entry = rig_ledger_port(j->ledger, port);

	return entry->has_other_users || entry->has_foreign_connection ||
	       rig_has_unseen_domains(entry);
}

/* Counters can stand in for sequence numbers only if nobody else can have moved them. */
static bool payload_arrived(const struct judge *j, const struct rig_crossing *crossing)
{
	if (crossing->payloads[RIG_PAYLOAD_ARRIVED])
		return true;
	return (may_have_payload(crossing) || !rig_driver_of(crossing->port[0])->psns_move) &&
	       !is_used_by_others(j, crossing->port[0]) &&
	       !is_used_by_others(j, crossing->port[1]) &&
	       rig_counters_show_arrival(&j->evidence, crossing);
}

static bool crossing_holds(struct judge *j, const struct rig_crossing *crossing)
{
	struct rig_text reason;

	if (j->question->binding && !is_expected(j, crossing) &&
	    !(is_in_group(j, crossing->port[0]) && is_in_group(j, crossing->port[1])))
		return doubt(j, "A connection joined %s and %s, which is not the named loop.",
			     crossing->port[0]->name, crossing->port[1]->name);
	for (int side = 0; side < 2; side++) {
		const struct rig_port_ledger *entry =
			rig_ledger_port(j->ledger, crossing->port[side]);

		if (entry->has_foreign_connection)
			return doubt(
				j,
				"%s had a connection on %s, and the counters are the whole port's.",
				foreign_owner(entry).text, crossing->port[side]->name);
	}
	reason = rig_check_wire(&j->evidence, crossing);
	return !*reason.text || conclude(j, RIG_UNPROVEN, reason);
}

static bool is_off_the_loop(const struct judge *j, const struct rig_port *port)
{
	return j->question->port[0] && port != j->question->port[0] &&
	       port != j->question->port[1] && !is_in_group(j, port);
}

static bool unseen_traffic_is_ruled_out(struct judge *j, const struct rig_port *port)
{
	struct rig_count activity =
		rig_ledger_rise(j->ledger, port, RIG_ACTIVITY, j->question->interval);
	const struct rig_port *partner = rig_port_use(&j->evidence, port)->partner;
	struct rig_text reason =
		rig_check_nothing_looped(&j->evidence, port,
					 partner && !rig_ledger_may_lack_qps(j->ledger, partner) &&
						 !is_used_by_others(j, partner));

	if (*reason.text)
		return doubt(
			j,
			"Not all on %s was recorded, and an unseen loop is not ruled out: %.160s.",
			port->name, reason.text);
	if (activity.value && !partner && !rig_ledger_port(j->ledger, port)->has_foreign_connection)
		return doubt(j,
			     "%s sent RDMA traffic of no connection that was seen; it may have "
			     "been too brief.",
			     port->name);
	return true;
}

/* However complete the record seems, a QP can have gone round the recorder. */
static bool no_loop_shows(struct judge *j, const struct rig_port *port)
{
	struct rig_text reason = rig_check_no_loop_shows(&j->evidence, port);

	return !*reason.text ||
	       doubt(j, "The counters of %s show a loop that was not recorded: %.160s.", port->name,
		     reason.text);
}

static void judge_payload(struct judge *j)
{
	struct rig_crossing all = { { j->used.items[0]->port[0] } };

	rig_foreach(used, j->used) {
		if (!crossing_holds(j, *used))
			return;
		all.least_bytes += (*used)->least_bytes;
		all.packets += (*used)->packets;
	}
	rig_foreach(port, j->rig->ports) {
		if (rig_ledger_may_lack_qps(j->ledger, port) &&
		    !unseen_traffic_is_ruled_out(j, port))
			return;
		if (rig_port_use(&j->evidence, port)->partners && !no_loop_shows(j, port))
			return;
	}
	for (int side = 0; side < 2 && j->verdict.port[side]; side++)
		j->verdict.loss[side] = rig_count_loss(&j->evidence, j->verdict.port[side]);
	j->verdict.group_loss = rig_count_group_loss(&j->evidence, all.port[0]);
	j->verdict.rdma_bytes =
		(struct rig_count){ true, rig_count_rdma_bytes(&j->evidence, &all) };
	conclude(j, RIG_CROSSED,
		 rig_format(
			 "Every connection joined two ports, and payload arrived over the cable."));
}

static bool was_unused(struct judge *j, const struct rig_port *port)
{
	const struct rig_port_ledger *entry = rig_ledger_port(j->ledger, port);
	struct rig_text traffic = rig_check_quiet(&j->evidence, port);

	if (entry->engine_bytes > 0)
		return doubt(j, "RDMA netlink did not show the connection on %s.", port->name);
	/* The command may have worked through a daemon, or through the kernel. */
	if (entry->has_foreign_connection && *traffic.text && !is_off_the_loop(j, port))
		return doubt(j, "No payload of the command was seen. %s used %s.",
			     foreign_owner(entry).text, port->name);
	if (!rig_ledger_may_lack_qps(j->ledger, port))
		return true;
	if (!entry->has_foreign_connection && !j->used.count &&
	    rig_activity_stayed_inside(&j->evidence, port))
		return conclude(j, RIG_LOOPED,
				rig_format("%s had RDMA traffic that never left the port, of a "
					   "process that was not recorded.",
					   port->name));
	if (*traffic.text)
		return doubt(j,
			     "Not all on %s was recorded, and %.100s; a connection may have been "
			     "too brief to see.",
			     port->name, traffic.text);
	return unseen_traffic_is_ruled_out(j, port);
}

static void judge_without_payload(struct judge *j)
{
	rig_foreach(used, j->used) {
		const struct rig_crossing *crossing = *used;

		if (!may_have_payload(crossing))
			continue;
		doubt(j, "Connections joined %s and %s, but %s.", crossing->port[0]->name,
		      crossing->port[1]->name,
		      crossing->payloads[RIG_PAYLOAD_SENT]
			      ? "nothing shows that the payload which was sent arrived"
			      : "whether they carried payload could not be read");
		return;
	}
	rig_foreach(port, j->rig->ports)
		if (!was_unused(j, port))
			return;
	conclude(j, RIG_IDLE,
		 rig_format(j->used.count ? "The command's connections carried no payload."
					  : "The command made no RDMA traffic."));
}

static void give_verdict(struct judge *j)
{
	bool moved = false, may_have_moved = false;

	rig_foreach(used, j->used) {
		moved |= payload_arrived(j, *used);
		may_have_moved |= may_have_payload(*used);
	}
	if (j->looped)
		conclude(j, moved || may_have_moved ? RIG_PARTIAL : RIG_LOOPED,
			 rig_format("%" PRIu64 " of %" PRIu64
				    " connections stayed inside the host: %.240s.",
				    j->looped, j->verdict.connection_count, j->loop_owners.text));
	else if (!ledger_is_closed(j))
		return;
	else if (moved)
		judge_payload(j);
	else
		judge_without_payload(j);
}

struct rig_verdict rig_judge(const struct rig_ledger *ledger, const struct rig_question *question)
{
	struct judge j = { ledger->rig, ledger, question, { ledger, question->interval } };

	if (sort_connections(&j)) {
		count_connections(&j);
		j.verdict.complete = is_complete(&j);
		describe_loop(&j);
		give_verdict(&j);
	} else {
		doubt(&j, "Memory ran out.");
	}
	free(j.crossings);
	free(j.evidence.uses);
	free(j.used.items);
	return j.verdict;
}
