/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The verdict: a table of conditions, over the connections and the ports' facts. */
#include "proof/judge.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "decide/loop.h"

#define MOST_NAMED_LOOPS 3
/* A read of 64 bytes and its request, with their headers: on InfiniBand, in IPv4 and in IPv6. */
#define FLUSH_BYTES(port, address)                        \
	((port)->transport == TRANSPORT_INFINIBAND ? 136U \
	 : (address).family == AF_INET6		   ? 240U \
						   : 200U)

struct judge {
	const struct snapshot *snap;
	const struct ledger *ledger;
	const struct question *question;
	struct port_facts *facts;

	const struct port *first[2]; /* the ports of the first connection that crossed */
	bool has_expected;
	/* A connection of each kind that spoils a condition, or NULL. */
	const struct connection *stray, *off_loop, *rerouted, *unsure_flush;
	uint64_t looped, named_loops;
	struct text loop_owners;

	struct verdict verdict;
};

/* A condition gives its doubt, or this. */
static const struct text holds;

const char *verdict_name(enum verdict_kind kind)
{
	static const char *const names[] = {
		[VERDICT_UNPROVEN] = "unproven", [VERDICT_CROSSED] = "crossed",
		[VERDICT_LOOPED] = "looped",	 [VERDICT_PARTIAL] = "partial",
		[VERDICT_IDLE] = "idle",
	};

	return names[kind];
}

void question_name_group(struct question *question, const struct snapshot *snap, const char *group)
{
	question->binding = true;
	for (size_t i = 0; i < snap->ports.count; i++)
		question->in_group[i] = group_name_count(group) > 2 &&
					group_place(snap, group, &snap->ports.items[i]) >= 0;
}

static struct port_facts *facts_of(const struct judge *j, const struct port *port)
{
	return &j->facts[port - j->snap->ports.items];
}

static const char *name_of(const struct judge *j, const struct connection_end *end)
{
	return end_port(j->snap, end)->name;
}

static bool is_in_group(const struct judge *j, const struct port *port)
{
	return j->question->in_group[port - j->snap->ports.items];
}

static bool is_expected(const struct judge *j, const struct port *port)
{
	return port == j->question->port[0] || port == j->question->port[1];
}

static void add_crossing(struct judge *j, const struct connection *connection)
{
	const struct port *port[2] = { end_port(j->snap, &connection->from),
				       end_port(j->snap, &connection->to) };

	for (int side = 0; side < 2; side++) {
		struct port_use *use = &facts_of(j, port[side])->use;

		use->has_more_partners |= use->partner && use->partner != port[!side];
		use->partner = port[!side];
		use->connections += (uint64_t)connection->count;
		use->least_bytes += (uint64_t)connection->least_bytes;
		use->packets += (uint64_t)connection->packets;
		use->payloads[connection->payload] = true;
		j->first[side] = j->first[side] ?: port[side ^ (port[0] > port[1])];
	}
	facts_of(j, port[0])->use.sends_multicast |=
		connection->is_multicast && connection->payload != PAYLOAD_NONE;
	if (is_expected(j, port[0]) && is_expected(j, port[1]))
		j->has_expected = true;
	else if (!is_in_group(j, port[0]) || !is_in_group(j, port[1]))
		j->off_loop = connection;
	if (connection->was_rerouted)
		j->rerouted = connection;
}

static void add_use(struct judge *j, const struct connection *connection)
{
	const struct port *port = end_port(j->snap, &connection->from);
	enum locality locality = connection_locality(j->snap, connection);
	struct port_use *use = &facts_of(j, port)->use;

	if (locality == LOCALITY_ACROSS)
		add_crossing(j, connection);
	else if (locality == LOCALITY_UNKNOWN)
		j->stray = j->stray ?: connection;
	use->has_own_handle |= locality == LOCALITY_INSIDE && connection->is_datagram;
	if (connection->to_itself) {
		use->own_psns += (uint64_t)connection->packets;
		use->flush_bytes +=
			(uint64_t)connection->packets * FLUSH_BYTES(port, connection->from.address);
	}
}

enum local_kind local_kind_of(const struct verdict *verdict, const struct connection *connection)
{
	enum flush_fact flush = verdict->flush[connection->from.port];

	/* Programs put their own address among their peers', as newer fi_pingpong does. */
	if (connection->is_datagram && !connection->is_multicast &&
	    connection->from.port == connection->to.port &&
	    verdict->never_looped[connection->from.port])
		return LOCAL_UNUSED_HANDLE;
	if (!connection->to_itself || flush == FLUSH_BULK ||
	    (connection->to_itself == SELF_WRITES && flush != FLUSH_SMALL))
		return LOCAL_LOOP;
	return connection->to_itself == SELF_READS && flush == FLUSH_SMALL ? LOCAL_FLUSH
									   : LOCAL_MAYBE_FLUSH;
}

static void count_connection(struct judge *j, const struct connection *connection)
{
	enum local_kind local_kind = local_kind_of(&j->verdict, connection);
	int pid = connection->from.pid > 0 ? connection->from.pid : connection->to.pid;
	struct text owner;

	if (local_kind != LOCAL_UNUSED_HANDLE)
		j->verdict.connection_count += (uint64_t)connection->count;
	if (local_kind == LOCAL_MAYBE_FLUSH)
		j->unsure_flush = connection;
	if (local_kind != LOCAL_LOOP || connection_locality(j->snap, connection) != LOCALITY_INSIDE)
		return;
	j->looped += (uint64_t)connection->count;
	if (j->named_loops++ > MOST_NAMED_LOOPS)
		return;
	owner = pid == KERNEL_PID ? text_format("the kernel") : text_format("pid %d", pid);
	if (j->named_loops > MOST_NAMED_LOOPS)
		owner = text_format("and more");
	else if (connection->to.port == NO_PORT || connection->to.port == connection->from.port)
		owner = text_format("%s on %s", owner.text, name_of(j, &connection->from));
	else
		owner = text_format("%s from %s to %s %s", owner.text,
				    name_of(j, &connection->from), name_of(j, &connection->to),
				    connection->through_lo ? "by a local route"
							   : "on one physical port");
	text_join(&j->loop_owners, ", ", owner.text);
}

static void visit_connections(struct judge *j, __typeof__(add_use) *visit)
{
	list_foreach(connection, j->ledger->connections)
		if (connection_is_within(connection, j->question->interval))
			visit(j, connection);
	list_foreach(connection, j->ledger->folded)
		if (connection_is_within(connection, j->question->interval))
			visit(j, connection);
}

static bool find_facts(struct judge *j)
{
	visit_connections(j, add_use);
	list_foreach(port, j->snap->ports) {
		struct port_use *use = &facts_of(j, port)->use;
		int64_t moved = ledger_port(j->ledger, port)->engine_bytes;

		/* The tool's own traffic engine has seen its payload arrive. */
		if (use->partner && moved > 0) {
			use->payloads[PAYLOAD_ARRIVED] = true;
			use->least_bytes = MAX(use->least_bytes, (uint64_t)moved);
		}
	}
	return find_port_facts(j->ledger, j->question->interval, j->facts);
}

static struct text no_connection_looped(struct judge *j)
{
	return j->looped ? text_format("%" PRIu64 " of %" PRIu64
				       " connections stayed inside the host: %s.",
				       j->looped, j->verdict.connection_count, j->loop_owners.text)
			 : holds;
}

static void looped_or_partial(struct judge *j)
{
	j->verdict.kind = VERDICT_LOOPED;
	list_foreach(port, j->snap->ports)
		if (facts_of(j, port)->shows_arrival || may_have_payload(&facts_of(j, port)->use))
			j->verdict.kind = VERDICT_PARTIAL;
}

static struct text command_has_ended(struct judge *j)
{
	const struct process *left = &j->ledger->left_running;

	if (!left->pid)
		return holds;
	return text_format("The command left a process running, which can still connect%s.",
			   left->pid > 0 ? text_format(": %s, pid %d", left->name, left->pid).text
					 : "");
}

static struct text devices_are_the_same(struct judge *j)
{
	return j->ledger->sources.unknown_device
		       ? text_format("An RDMA device was added or renamed while the command ran.")
		       : holds;
}

static struct text both_ends_are_known(struct judge *j)
{
	if (j->ledger->peer_elsewhere.family)
		return text_format("The peer %s is not on this host, so it was left alone.",
				   ip_text(&j->ledger->peer_elsewhere).text);
	if (!j->stray)
		return holds;
	if (j->stray->to.port == NO_PORT)
		return text_format(
			"The far end of a connection on %s is on another host, or was not seen.",
			name_of(j, &j->stray->from));
	return text_format(
		"One end of a connection from %s to %s was not the command's, or was not seen.",
		name_of(j, &j->stray->from), name_of(j, &j->stray->to));
}

static struct text flushes_are_small(struct judge *j)
{
	return j->unsure_flush ? text_format("A QP on %s is connected to itself, and nothing shows "
					     "that it carried only small reads.",
					     name_of(j, &j->unsure_flush->from))
			       : holds;
}

static struct text record_is_enough(struct judge *j, const struct port *port)
{
	const struct port_facts *facts = facts_of(j, port);

	if (!ledger_may_lack_qps(j->ledger, port))
		return holds;
	if (facts->loop != LOOP_RULED_OUT)
		return text_format(
			"Not all on %s was recorded, and an unseen loop is not ruled out: %s.",
			port->name, facts->loop_why.text);
	if (facts->sent_rdma && !facts->use.partner &&
	    !ledger_port(j->ledger, port)->has_foreign_connection)
		return text_format(
			"%s sent RDMA traffic of no connection that was seen; it may have "
			"been too brief.",
			port->name);
	return holds;
}

static struct text foreign_owner(const struct port_ledger *entry)
{
	if (entry->foreign_pid == KERNEL_PID)
		return text_format("The kernel");
	return entry->foreign_pid ? text_format("Another process (pid %d)", entry->foreign_pid)
				  : text_format("Another process");
}

static struct text payload_arrived(struct judge *j)
{
	list_foreach(port, j->snap->ports)
		if (facts_of(j, port)->shows_arrival)
			return holds;
	return text_format(j->verdict.connection_count
				   ? "The command's connections carried no payload."
				   : "The command made no RDMA traffic.");
}

static struct text has_no_payload(struct judge *j, const struct port *port)
{
	const struct port_use *use = &facts_of(j, port)->use;

	if (!may_have_payload(use))
		return holds;
	return text_format("Connections joined %s and %s, but %s.", port->name, use->partner->name,
			   use->payloads[PAYLOAD_SENT]
				   ? "nothing shows that the payload which was sent arrived"
				   : "whether they carried payload could not be read");
}

static struct text was_unused(struct judge *j, const struct port *port)
{
	const struct port_ledger *entry = ledger_port(j->ledger, port);
	const struct port_facts *facts = facts_of(j, port);

	if (entry->engine_bytes > 0)
		return text_format("RDMA netlink did not show the connection on %s.", port->name);
	/* The command may have worked through a daemon, or through the kernel. */
	if (entry->has_foreign_connection && !facts->is_quiet &&
	    (!j->question->port[0] || is_expected(j, port) || is_in_group(j, port)))
		return text_format("No payload of the command was seen. %s used %s.",
				   foreign_owner(entry).text, port->name);
	if (facts->is_quiet || !ledger_may_lack_qps(j->ledger, port))
		return record_is_enough(j, port);
	if (entry->has_foreign_connection || j->first[0] || !facts->stayed_inside)
		return text_format(
			"Not all on %s was recorded, and it %s; a connection may have been "
			"too brief to see.",
			port->name,
			facts->sent_rdma || facts->wire_sent.known ? "had traffic"
								   : "has no counters to tell by");
	j->verdict.kind = VERDICT_LOOPED;
	return text_format(
		"%s had RDMA traffic that never left the port, of a process that was not "
		"recorded.",
		port->name);
}

/* The first doubt about any port. */
static struct text of_ports(struct judge *j, __typeof__(was_unused) *condition)
{
	list_foreach(port, j->snap->ports) {
		struct text doubt = condition(j, port);

		if (*doubt.text)
			return doubt;
	}
	return holds;
}

static void idle_or_unproven(struct judge *j)
{
	struct text doubt = of_ports(j, has_no_payload);

	if (!*doubt.text)
		doubt = of_ports(j, was_unused);
	if (*doubt.text)
		j->verdict.reason = doubt;
	else
		j->verdict.kind = VERDICT_IDLE;
}

static struct text no_memory_was_shared(struct judge *j)
{
	return j->ledger->sources.shared_memory
		       ? text_format("The command made an MPI window in shared memory, whose data "
				     "no RDMA device sees.")
		       : holds;
}

static struct text loop_is_the_named_one(struct judge *j)
{
	return j->question->binding && j->off_loop
		       ? text_format("A connection joined %s and %s, which is not the named loop.",
				     name_of(j, &j->off_loop->from), name_of(j, &j->off_loop->to))
		       : holds;
}

static struct text routes_were_steady(struct judge *j)
{
	return j->rerouted
		       ? text_format("A connection from %s to %s may have gone another way: its "
				     "route or link changed, or leads to another netdev.",
				     name_of(j, &j->rerouted->from), name_of(j, &j->rerouted->to))
		       : holds;
}

/* `test` measures the whole port, and the kernel may have worked for the command. */
static struct text others_do_no_harm(struct judge *j, const struct port *port)
{
	const struct port_ledger *entry = ledger_port(j->ledger, port);
	const struct port_facts *facts = facts_of(j, port);

	if (!facts->use.partner || !entry->has_foreign_connection ||
	    (!j->ledger->sources.engine &&
	     (entry->foreign_pid != KERNEL_PID || facts->loop == LOOP_RULED_OUT)))
		return holds;
	return text_format("%s had a connection on %s, and the counters are the whole port's.",
			   foreign_owner(entry).text, port->name);
}

static struct text wire_carried_it(struct judge *j, const struct port *port)
{
	const struct port_facts *facts = facts_of(j, port);

	return facts->use.partner && facts->wire != WIRE_CARRIED ? facts->wire_why : holds;
}

static struct text no_loop_shows(struct judge *j, const struct port *port)
{
	const struct port_facts *facts = facts_of(j, port);

	return facts->use.partner && facts->loop == LOOP_SEEN
		       ? text_format("The counters of %s show a loop that was not recorded: %s.",
				     port->name, facts->loop_why.text)
		       : holds;
}

/* As fi_loopnic-verdicts(7) lists them. The first that does not hold gives the verdict. */
static const struct condition {
	const char *name;
	struct text (*of_run)(struct judge *j);
	struct text (*of_port)(struct judge *j, const struct port *port);
	void (*otherwise)(struct judge *j); /* without it, the verdict is unproven */
} conditions[VERDICT_CONDITIONS] = {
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

const char *condition_name(size_t index)
{
	return conditions[index].name;
}

static void give_verdict(struct judge *j)
{
	const struct condition *first_unmet = NULL;

	for (size_t i = VERDICT_CONDITIONS; i--;) {
		const struct condition *condition = &conditions[i];
		struct text doubt =
			condition->of_run ? condition->of_run(j) : of_ports(j, condition->of_port);

		j->verdict.holds[i] = !*doubt.text;
		if (*doubt.text) {
			first_unmet = condition;
			j->verdict.reason = doubt;
		}
	}
	if (!first_unmet) {
		j->verdict.kind = VERDICT_CROSSED;
		j->verdict.reason = text_format(
			"Every connection joined two ports, and payload arrived over the cable.");
	} else if (first_unmet->otherwise) {
		first_unmet->otherwise(j);
	}
}

static void describe_loop(struct judge *j)
{
	const struct port *const *port = j->question->port;
	struct verdict *verdict = &j->verdict;

	if (j->first[0] && !j->has_expected &&
	    !(port[0] && j->question->binding && !is_in_group(j, port[0])))
		port = j->first;
	if (!port[0])
		return;
	verdict->physical = verdict->calibrated = true;
	list_foreach(each, j->snap->ports) {
		if (each != port[0] && each != port[1] && !facts_of(j, each)->use.partner)
			continue;
		verdict->physical &=
			ledger_port(j->ledger, each)->physical && port_has_wire(j->snap, each);
		verdict->calibrated &= ledger_port(j->ledger, each)->calibrated;
	}
	for (int side = 0; side < 2; side++) {
		verdict->port[side] = port[side];
		verdict->wire_bytes[side] = facts_of(j, port[side])->wire_sent;
		if (verdict->kind == VERDICT_CROSSED)
			verdict->loss[side] = facts_of(j, port[side])->loss;
	}
}

static void count_bytes(struct judge *j)
{
	double by_counters = 0, by_connections = 0, most = 0;

	list_foreach(port, j->snap->ports) {
		const struct port_facts *facts = facts_of(j, port);

		by_connections += (double)facts->use.least_bytes / 2;
		by_counters += facts->use.partner ? facts->least_bytes : 0;
		most += facts->use.partner ? facts->most_bytes : 0;
	}
	j->verdict.group_loss = j->facts->group_loss;
	j->verdict.rdma_bytes = count_from_real(MAX(by_counters, by_connections));
	j->verdict.most_rdma_bytes = count_from_real(most);
}

struct verdict judge_ledger(const struct ledger *ledger, const struct question *question)
{
	const struct ledger_sources *sources = &ledger->sources;
	struct judge j = { ledger->snap, ledger, question,
			   calloc(ledger->ports.count + 1, sizeof(*j.facts)) };

	if (!j.facts || !find_facts(&j)) {
		free(j.facts);
		return (struct verdict){ .reason = { "Memory ran out." } };
	}

	j.verdict.complete = (sources->recorder || sources->engine) && !sources->unknown_device &&
			     !ledger->left_running.pid;
	for (size_t i = 0; i < ledger->ports.count; i++) {
		j.verdict.complete &= !ledger_may_lack_qps(ledger, &j.snap->ports.items[i]);
		j.verdict.never_looped[i] =
			j.facts[i].use.partner && j.facts[i].loop == LOOP_RULED_OUT;
		j.verdict.flush[i] = (uint8_t)j.facts[i].flush;
	}
	visit_connections(&j, count_connection);
	give_verdict(&j);
	describe_loop(&j);
	if (j.verdict.kind == VERDICT_CROSSED)
		count_bytes(&j);
	free(j.facts);
	return j.verdict;
}
