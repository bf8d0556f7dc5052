/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The traffic of a command that used more than two ports. */
#include <stdlib.h>
#include <sys/param.h>

#include "base/cli.h"
#include "proof/ends.h"
#include "report/report.h"

struct pair {
	int64_t connections, least_bytes;
};

/* @pairs is a square table by the ports' indexes, the lower first. */
static void add_to_pair(const struct proof *proof, const struct connection *connection,
			struct pair *pairs)
{
	const struct snapshot *snap = proof->ledger->snap;
	size_t from = (size_t)connection->from.port, to = (size_t)connection->to.port;
	struct pair *pair;

	if (connection_locality(snap, connection) != LOCALITY_ACROSS ||
	    !connection_is_within(connection, proof->question.interval))
		return;
	pair = &pairs[MIN(from, to) * snap->ports.count + MAX(from, to)];
	pair->connections += connection->count;
	pair->least_bytes += connection->least_bytes;
}

/* No counter tells a port's partners apart, but each connection's sequence numbers or socket do. */
static json_t *pair_json(const struct port *a, const struct port *b, const struct pair *pair)
{
	bool has_sockets = driver_of(a)->uses_host_tcp;

	return json_pack(
		"{s:o, s:o, s:I, s:s, s:o}", "a", text_json(a->name), "b", text_json(b->name),
		"connections", (json_int_t)pair->connections, "unit",
		has_sockets ? "bytes" : "packets", "arrived",
		report_count((struct count){ pair->least_bytes > 0,
					     (uint64_t)pair->least_bytes /
						     (has_sockets ? 1 : LEAST_PACKET_BYTES) }));
}

static json_t *port_json(const struct proof *proof, const struct port *port)
{
	struct interval interval = proof->question.interval;

	return json_pack(
		"{s:o, s:o, s:o}", "name", text_json(port->name), "sent_bytes",
		report_count(ledger_rise(proof->ledger, port, ROLE_WIRE_SENT, interval)),
		"received_bytes",
		report_count(ledger_rise(proof->ledger, port, ROLE_WIRE_RECEIVED, interval)));
}

json_t *proof_group_json(const struct proof *proof)
{
	const struct snapshot *snap = proof->ledger->snap;
	size_t count = snap->ports.count;
	struct pair *table = cli_need(calloc(count * count + 1, sizeof(*table)));
	json_t *pairs = json_array(), *ports = json_array(), *group = json_null();

	list_foreach(connection, proof->ledger->connections)
		add_to_pair(proof, connection, table);
	list_foreach(connection, proof->ledger->folded)
		add_to_pair(proof, connection, table);
	for (size_t a = 0; a < count; a++) {
		bool is_used = false;

		for (size_t b = 0; b < count; b++) {
			is_used |= table[a * count + b].connections ||
				   table[b * count + a].connections;
			if (table[a * count + b].connections)
				json_array_append_new(pairs, pair_json(&snap->ports.items[a],
								       &snap->ports.items[b],
								       &table[a * count + b]));
		}
		if (is_used)
			json_array_append_new(ports, port_json(proof, &snap->ports.items[a]));
	}
	if (json_array_size(pairs) > 1)
		group = json_pack("{s:O, s:O, s:o}", "pairs", pairs, "ports", ports, "lost_packets",
				  report_count(proof->verdict.group_loss.count));
	json_decref(pairs);
	json_decref(ports);
	free(table);
	return group;
}

void proof_print_group(const json_t *group, FILE *out)
{
	member_foreach(pair, group, "pairs") {
		double connections = member_number(pair, "connections");

		fprintf(out, "  %s <-> %s: %.0f connection%s", member_text(pair, "a"),
			member_text(pair, "b"), connections, connections > 1 ? "s" : "");
		if (member_is_number(pair, "arrived"))
			fprintf(out, "; %.0f %s arrived", member_number(pair, "arrived"),
				member_text(pair, "unit"));
		fputc('\n', out);
	}
	member_foreach(port, group, "ports")
		if (member_is_number(port, "sent_bytes"))
			fprintf(out, "  %s: %.0f bytes sent on the wire, %.0f received\n",
				member_text(port, "name"), member_number(port, "sent_bytes"),
				member_number(port, "received_bytes"));
	if (member_number(group, "lost_packets") > 0)
		fprintf(out, "  %.0f packets were lost among these ports.\n",
			member_number(group, "lost_packets"));
}
