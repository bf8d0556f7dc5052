/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The verdict: a table of conditions, over the connections and the ports' facts. */
#include "proof/judge.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "decide/loop.h"

#define MOST_NAMED_LOOPS 3
/* A read of 64 bytes and its request, with their headers: on InfiniBand, in IPv4 and in IPv6. */
#define FLUSH_BYTES(port, address) \
	((port)->transport == RIG_INFINIBAND ? 136U : (address).family == AF_INET6 ? 240U : 200U)

struct judge {
	const struct rig *rig;
	const struct rig_ledger *ledger;
	const struct rig_question *question;
	struct rig_port_facts *facts;

	const struct rig_port *first[2]; /* the ports of the first connection that crossed */
	bool has_expected;
	/* A connection of each kind that spoils a condition, or NULL. */
	const struct rig_connection *stray, *off_loop, *rerouted, *unsure_flush;
	uint64_t looped, named_loops;
	struct rig_text loop_owners;

	struct rig_verdict verdict;
};

/* A condition gives its doubt, or this. */
static const struct rig_text holds;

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

static struct rig_port_facts *facts_of(const struct judge *j, const struct rig_port *port)
{
	return &j->facts[port - j->rig->ports.items];
}

static const char *name_of(const struct judge *j, const struct rig_connection_end *end)
{
	return rig_end_port(j->rig, end)->name;
}

static bool is_in_group(const struct judge *j, const struct rig_port *port)
{
	return j->question->in_group[port - j->rig->ports.items];
}

static bool is_expected(const struct judge *j, const struct rig_port *port)
{
	return port == j->question->port[0] || port == j->question->port[1];
}

static void add_crossing(struct judge *j, const struct rig_connection *connection)
{
	const struct rig_port *port[2] = { rig_end_port(j->rig, &connection->from),
					   rig_end_port(j->rig, &connection->to) };

	for (int side = 0; side < 2; side++) {
		struct rig_port_use *use = &facts_of(j, port[side])->use;

		use->has_more_partners |= use->partner && use->partner != port[!side];
		use->partner = port[!side];
		use->connections += (uint64_t)connection->count;
		use->least_bytes += (uint64_t)connection->least_bytes;
		use->packets += (uint64_t)connection->packets;
		use->payloads[connection->payload] = true;
		j->first[side] = j->first[side] ?: port[side ^ (port[0] > port[1])];
	}
	facts_of(j, port[0])->use.sends_multicast |=
		connection->is_multicast && connection->payload != RIG_PAYLOAD_NONE;
	if (is_expected(j, port[0]) && is_expected(j, port[1]))
		j->has_expected = true;
	else if (!is_in_group(j, port[0]) || !is_in_group(j, port[1]))
		j->off_loop = connection;
	if (connection->was_rerouted)
		j->rerouted = connection;
}

static void add_use(struct judge *j, const struct rig_connection *connection)
{
	const struct rig_port *port = rig_end_port(j->rig, &connection->from);
	enum rig_course course = rig_connection_course(j->rig, connection);
	struct rig_port_use *use = &facts_of(j, port)->use;

	if (course == RIG_COURSE_ACROSS)
		add_crossing(j, connection);
	else if (course == RIG_COURSE_UNKNOWN)
		j->stray = j->stray ?: connection;
	use->has_own_handle |= course == RIG_COURSE_INSIDE && connection->is_datagram;
	if (connection->to_itself) {
		use->own_psns += (uint64_t)connection->packets;
		use->flush_bytes +=
			(uint64_t)connection->packets * FLUSH_BYTES(port, connection->from.address);
	}
}

enum rig_standing rig_standing_of(const struct rig_verdict *verdict,
				  const struct rig_connection *connection)
{
	enum rig_flush_fact flush = verdict->flush[connection->from.port];

	/* Programs put their own address among their peers', as newer fi_pingpong does. */
	if (connection->is_datagram && !connection->is_multicast &&
	    connection->from.port == connection->to.port &&
	    verdict->never_looped[connection->from.port])
		return RIG_IS_UNUSED_HANDLE;
	if (!connection->to_itself || flush == RIG_FLUSH_BULK ||
	    (connection->to_itself == RIG_SELF_WRITES && flush != RIG_FLUSH_SMALL))
		return RIG_IS_LOOP;
	return connection->to_itself == RIG_SELF_READS && flush == RIG_FLUSH_SMALL
		       ? RIG_IS_FLUSH
		       : RIG_MAY_BE_FLUSH;
}

static void count_connection(struct judge *j, const struct rig_connection *connection)
{
	enum rig_standing standing = rig_standing_of(&j->verdict, connection);
	int pid = connection->from.pid > 0 ? connection->from.pid : connection->to.pid;
	struct rig_text owner;

	if (standing != RIG_IS_UNUSED_HANDLE)
		j->verdict.connection_count += (uint64_t)connection->count;
	if (standing == RIG_MAY_BE_FLUSH)
		j->unsure_flush = connection;
	if (standing != RIG_IS_LOOP ||
	    rig_connection_course(j->rig, connection) != RIG_COURSE_INSIDE)
		return;
	j->looped += (uint64_t)connection->count;
	if (j->named_loops++ > MOST_NAMED_LOOPS)
		return;
	owner = pid == RIG_KERNEL_PID ? rig_format("the kernel") : rig_format("pid %d", pid);
	if (j->named_loops > MOST_NAMED_LOOPS)
		owner = rig_format("and more");
	else if (connection->to.port == RIG_NO_PORT || connection->to.port == connection->from.port)
		owner = rig_format("%.20s on %s", owner.text, name_of(j, &connection->from));
	else
		owner = rig_format("%.20s from %s to %s %s", owner.text,
				   name_of(j, &connection->from), name_of(j, &connection->to),
				   connection->through_lo ? "by a local route"
							  : "on one physical port");
	rig_join(&j->loop_owners, ", ", owner.text);
}

static void visit_connections(struct judge *j, __typeof__(add_use) *visit)
{
	rig_foreach(connection, j->ledger->connections)
		if (rig_connection_is_within(connection, j->question->interval))
			visit(j, connection);
	rig_foreach(connection, j->ledger->folded)
		if (rig_connection_is_within(connection, j->question->interval))
			visit(j, connection);
}

static bool find_facts(struct judge *j)
{
	visit_connections(j, add_use);
	rig_foreach(port, j->rig->ports) {
		struct rig_port_use *use = &facts_of(j, port)->use;
		int64_t moved = rig_ledger_port(j->ledger, port)->engine_bytes;

		/* The tool's own traffic engine has seen its payload arrive. */
		if (use->partner && moved > 0) {
			use->payloads[RIG_PAYLOAD_ARRIVED] = true;
			use->least_bytes = MAX(use->least_bytes, (uint64_t)moved);
		}
	}
	return rig_find_facts(j->ledger, j->question->interval, j->facts);
}

static struct rig_text no_connection_looped(struct judge *j)
{
	return j->looped ? rig_format("%" PRIu64 " of %" PRIu64
				      " connections stayed inside the host: %.240s.",
				      j->looped, j->verdict.connection_count, j->loop_owners.text)
			 : holds;
}

static void looped_or_partial(struct judge *j)
{
	j->verdict.kind = RIG_LOOPED;
	rig_foreach(port, j->rig->ports)
		if (facts_of(j, port)->shows_arrival ||
		    rig_may_have_payload(&facts_of(j, port)->use))
			j->verdict.kind = RIG_PARTIAL;
}

static struct rig_text command_has_ended(struct judge *j)
{
	const struct rig_process *left = &j->ledger->left_running;

	if (!left->pid)
		return holds;
	return rig_format("The command left a process running, which can still connect%s.",
			  left->pid > 0 ? rig_format(": %s, pid %d", left->name, left->pid).text
					: "");
}

static struct rig_text devices_are_the_same(struct judge *j)
{
	return j->ledger->sources.unknown_device
		       ? rig_format("An RDMA device was added or renamed while the command ran.")
		       : holds;
}

static struct rig_text both_ends_are_known(struct judge *j)
{
	if (j->ledger->peer_elsewhere.family)
		return rig_format("The peer %.60s is not on this host, so it was left alone.",
				  rig_ip_text(&j->ledger->peer_elsewhere).text);
	if (!j->stray)
		return holds;
	if (j->stray->to.port == RIG_NO_PORT)
		return rig_format(
			"The far end of a connection on %s is on another host, or was not seen.",
			name_of(j, &j->stray->from));
	return rig_format(
		"One end of a connection from %s to %s was not the command's, or was not seen.",
		name_of(j, &j->stray->from), name_of(j, &j->stray->to));
}

static struct rig_text flushes_are_small(struct judge *j)
{
	return j->unsure_flush ? rig_format("A QP on %s is connected to itself, and nothing shows "
					    "that it carried only small reads.",
					    name_of(j, &j->unsure_flush->from))
			       : holds;
}

static struct rig_text record_is_enough(struct judge *j, const struct rig_port *port)
{
	const struct rig_port_facts *facts = facts_of(j, port);

	if (!rig_ledger_may_lack_qps(j->ledger, port))
		return holds;
	if (facts->loop != RIG_LOOP_RULED_OUT)
		return rig_format(
			"Not all on %s was recorded, and an unseen loop is not ruled out: %.160s.",
			port->name, facts->loop_why.text);
	if (facts->sent_rdma && !facts->use.partner &&
	    !rig_ledger_port(j->ledger, port)->has_foreign_connection)
		return rig_format(
			"%s sent RDMA traffic of no connection that was seen; it may have "
			"been too brief.",
			port->name);
	return holds;
}

static struct rig_text foreign_owner(const struct rig_port_ledger *entry)
{
	if (entry->foreign_pid == RIG_KERNEL_PID)
		return rig_format("The kernel");
	return entry->foreign_pid ? rig_format("Another process (pid %d)", entry->foreign_pid)
				  : rig_format("Another process");
}

static struct rig_text payload_arrived(struct judge *j)
{
	rig_foreach(port, j->rig->ports)
		if (facts_of(j, port)->shows_arrival)
			return holds;
	return rig_format(j->verdict.connection_count
				  ? "The command's connections carried no payload."
				  : "The command made no RDMA traffic.");
}

static struct rig_text has_no_payload(struct judge *j, const struct rig_port *port)
{
	const struct rig_port_use *use = &facts_of(j, port)->use;

	if (!rig_may_have_payload(use))
		return holds;
	return rig_format("Connections joined %s and %s, but %s.", port->name, use->partner->name,
			  use->payloads[RIG_PAYLOAD_SENT]
				  ? "nothing shows that the payload which was sent arrived"
				  : "whether they carried payload could not be read");
}

static struct rig_text was_unused(struct judge *j, const struct rig_port *port)
{
	const struct rig_port_ledger *entry = rig_ledger_port(j->ledger, port);
	const struct rig_port_facts *facts = facts_of(j, port);

	if (entry->engine_bytes > 0)
		return rig_format("RDMA netlink did not show the connection on %s.", port->name);
	/* The command may have worked through a daemon, or through the kernel. */
	if (entry->has_foreign_connection && !facts->is_quiet &&
	    (!j->question->port[0] || is_expected(j, port) || is_in_group(j, port)))
		return rig_format("No payload of the command was seen. %s used %s.",
				  foreign_owner(entry).text, port->name);
	if (facts->is_quiet || !rig_ledger_may_lack_qps(j->ledger, port))
		return record_is_enough(j, port);
	if (entry->has_foreign_connection || j->first[0] || !facts->stayed_inside)
		return rig_format(
			"Not all on %s was recorded, and it %s; a connection may have been "
			"too brief to see.",
			port->name,
			facts->sent_rdma || facts->wire_sent.known ? "had traffic"
								   : "has no counters to tell by");
	j->verdict.kind = RIG_LOOPED;
	return rig_format("%s had RDMA traffic that never left the port, of a process that was not "
			  "recorded.",
			  port->name);
}

/* The first doubt about any port. */
static struct rig_text of_ports(struct judge *j, __typeof__(was_unused) *condition)
{
	rig_foreach(port, j->rig->ports) {
		struct rig_text doubt = condition(j, port);

		if (*doubt.text)
			return doubt;
	}
	return holds;
}

static void idle_or_unproven(struct judge *j)
{
	struct rig_text doubt = of_ports(j, has_no_payload);

	if (!*doubt.text)
		doubt = of_ports(j, was_unused);
	if (*doubt.text)
		j->verdict.reason = doubt;
	else
		j->verdict.kind = RIG_IDLE;
}

static struct rig_text no_memory_was_shared(struct judge *j)
{
	return j->ledger->sources.shared_memory
		       ? rig_format("The command made an MPI window in shared memory, whose data "
				    "no RDMA device sees.")
		       : holds;
}

static struct rig_text loop_is_the_named_one(struct judge *j)
{
	return j->question->binding && j->off_loop
		       ? rig_format("A connection joined %s and %s, which is not the named loop.",
				    name_of(j, &j->off_loop->from), name_of(j, &j->off_loop->to))
		       : holds;
}

static struct rig_text routes_were_steady(struct judge *j)
{
	return j->rerouted
		       ? rig_format("A connection from %s to %s may have gone another way: its "
				    "route or link changed, or leads to another netdev.",
				    name_of(j, &j->rerouted->from), name_of(j, &j->rerouted->to))
		       : holds;
}

/* `test` measures the whole port, and the kernel may have worked for the command. */
static struct rig_text others_do_no_harm(struct judge *j, const struct rig_port *port)
{
	const struct rig_port_ledger *entry = rig_ledger_port(j->ledger, port);
	const struct rig_port_facts *facts = facts_of(j, port);

	if (!facts->use.partner || !entry->has_foreign_connection ||
	    (!j->ledger->sources.engine &&
	     (entry->foreign_pid != RIG_KERNEL_PID || facts->loop == RIG_LOOP_RULED_OUT)))
		return holds;
	return rig_format("%s had a connection on %s, and the counters are the whole port's.",
			  foreign_owner(entry).text, port->name);
}

static struct rig_text wire_carried_it(struct judge *j, const struct rig_port *port)
{
	const struct rig_port_facts *facts = facts_of(j, port);

	return facts->use.partner && facts->wire != RIG_WIRE_CARRIED ? facts->wire_why : holds;
}

static struct rig_text no_loop_shows(struct judge *j, const struct rig_port *port)
{
	const struct rig_port_facts *facts = facts_of(j, port);

	return facts->use.partner && facts->loop == RIG_LOOP_SEEN
		       ? rig_format("The counters of %s show a loop that was not recorded: %.160s.",
				    port->name, facts->loop_why.text)
		       : holds;
}

/* As fi_loopnic-verdicts(7) lists them. The first that does not hold gives the verdict. */
static const struct condition {
	const char *name;
	struct rig_text (*of_run)(struct judge *j);
	struct rig_text (*of_port)(struct judge *j, const struct rig_port *port);
	void (*otherwise)(struct judge *j); /* without it, the verdict is unproven */
} conditions[RIG_CONDITIONS] = {
	{ "connections", no_connection_looped, .otherwise = looped_or_partial },
	{ "ended", command_has_ended },
	{ "devices", devices_are_the_same },
	{ "ends", both_ends_are_known },
	{ "flushes", flushes_are_small },
	{ "arrival", payload_arrived, .otherwise = idle_or_unproven },
	{ "memory", no_memory_was_shared },
	{ "ports", loop_is_the_named_one },
	{ "routes", routes_were_steady },
	{ "others", .of_port = others_do_no_harm },
	{ "wire", .of_port = wire_carried_it },
	{ "record", .of_port = record_is_enough },
	{ "counters", .of_port = no_loop_shows },
};

const char *rig_condition_name(size_t index)
{
	return conditions[index].name;
}

static void give_verdict(struct judge *j)
{
	const struct condition *first_unmet = NULL;

	for (size_t i = RIG_CONDITIONS; i--;) {
		const struct condition *condition = &conditions[i];
		struct rig_text doubt =
			condition->of_run ? condition->of_run(j) : of_ports(j, condition->of_port);

		j->verdict.holds[i] = !*doubt.text;
		if (*doubt.text) {
			first_unmet = condition;
			j->verdict.reason = doubt;
		}
	}
	if (!first_unmet) {
		j->verdict.kind = RIG_CROSSED;
		j->verdict.reason = rig_format(
			"Every connection joined two ports, and payload arrived over the cable.");
	} else if (first_unmet->otherwise) {
		first_unmet->otherwise(j);
	}
}

static void describe_loop(struct judge *j)
{
	const struct rig_port *const *port = j->question->port;
	struct rig_verdict *verdict = &j->verdict;

	if (j->first[0] && !j->has_expected &&
	    !(port[0] && j->question->binding && !is_in_group(j, port[0])))
		port = j->first;
	if (!port[0])
		return;
	verdict->physical = verdict->calibrated = true;
	rig_foreach(each, j->rig->ports) {
		if (each != port[0] && each != port[1] && !facts_of(j, each)->use.partner)
			continue;
		verdict->physical &= rig_ledger_port(j->ledger, each)->physical &&
				     rig_port_has_wire(j->rig, each);
		verdict->calibrated &= rig_ledger_port(j->ledger, each)->calibrated;
	}
	for (int side = 0; side < 2; side++) {
		verdict->port[side] = port[side];
		verdict->wire_bytes[side] = facts_of(j, port[side])->wire_sent;
		if (verdict->kind == RIG_CROSSED)
			verdict->loss[side] = facts_of(j, port[side])->loss;
	}
}

static void count_bytes(struct judge *j)
{
	double by_counters = 0, by_connections = 0, most = 0;

	rig_foreach(port, j->rig->ports) {
		const struct rig_port_facts *facts = facts_of(j, port);

		by_connections += (double)facts->use.least_bytes / 2;
		by_counters += facts->use.partner ? facts->least_bytes : 0;
		most += facts->use.partner ? facts->most_bytes : 0;
	}
	j->verdict.group_loss = j->facts->group_loss;
	j->verdict.rdma_bytes = rig_count_of(MAX(by_counters, by_connections));
	j->verdict.most_rdma_bytes = rig_count_of(most);
}

struct rig_verdict rig_judge(const struct rig_ledger *ledger, const struct rig_question *question)
{
	const struct rig_sources *sources = &ledger->sources;
	struct judge j = { ledger->rig, ledger, question,
			   calloc(ledger->ports.count + 1, sizeof(*j.facts)) };

	if (!j.facts || !find_facts(&j)) {
		free(j.facts);
		return (struct rig_verdict){ .reason = { "Memory ran out." } };
	}

	j.verdict.complete = (sources->recorder || sources->engine) && !sources->unknown_device &&
			     !ledger->left_running.pid;
	for (size_t i = 0; i < ledger->ports.count; i++) {
		j.verdict.complete &= !rig_ledger_may_lack_qps(ledger, &j.rig->ports.items[i]);
		j.verdict.never_looped[i] =
			j.facts[i].use.partner && j.facts[i].loop == RIG_LOOP_RULED_OUT;
		j.verdict.flush[i] = (uint8_t)j.facts[i].flush;
	}
	visit_connections(&j, count_connection);
	give_verdict(&j);
	describe_loop(&j);
	if (j.verdict.kind == RIG_CROSSED)
		count_bytes(&j);
	free(j.facts);
	return j.verdict;
}
