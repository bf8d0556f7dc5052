/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "report/report.h"

#include <inttypes.h>
#include <string.h>

#include "base/cli.h"

#define PRINTED_CONNECTIONS 10

static json_t *pid_json(int pid)
{
	return pid > 0 ? json_integer(pid) : json_null();
}

static struct text end_name(const struct snapshot *snap, const struct connection_end *end)
{
	const struct port *port = end_port(snap, end);

	if (port)
		return text_format("%s", port->name);
	return end->address.family ? ip_text(&end->address) : text_format("unknown");
}

static json_t *connection_json(const struct proof *proof, const struct connection *connection)
{
	const struct snapshot *snap = proof->ledger->snap;
	const struct port *from = end_port(snap, &connection->from),
			  *to = end_port(snap, &connection->to);
	enum locality locality = connection_locality(snap, connection);
	enum local_kind local_kind = local_kind_of(&proof->verdict, connection);

	if (local_kind == LOCAL_MAYBE_FLUSH ||
	    (locality == LOCALITY_ACROSS && connection->was_rerouted))
		locality = LOCALITY_UNKNOWN;
	if (locality == LOCALITY_ACROSS && connection->payload == PAYLOAD_SENT &&
	    proof->verdict.kind != VERDICT_CROSSED)
		locality = LOCALITY_UNKNOWN;
	/* clang-format off */
	return json_pack("{s:o, s:o, s:i, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:b, s:b, s:b}",
			 "pid", pid_json(connection->from.pid),
			 "from", text_json(from->device),
			 "from_port", from->number,
			 "from_name", text_json(from->name),
			 "to", text_json_or_null(to ? to->device : ""),
			 "to_port", to ? json_integer(to->number) : json_null(),
			 "to_name", text_json(end_name(snap, &connection->to).text),
			 "to_pid", pid_json(connection->to.pid),
			 "crossed", locality ? json_boolean(locality == LOCALITY_ACROSS) : json_null(),
			 "payload", connection->payload ? json_boolean(connection->payload != PAYLOAD_NONE) : json_null(),
			 "packets", report_count((struct count){ connection->packets > 0 || (connection->payload == PAYLOAD_NONE && !connection->is_datagram), (uint64_t)connection->packets }),
			 "datagram", connection->is_datagram,
			 "flush", local_kind == LOCAL_FLUSH,
			 "local_route", connection->through_lo && from != to);
	/* clang-format on */
}

/* Looped ones first. */
static json_t *connections_json(const struct proof *proof)
{
	static const enum locality order[] = { LOCALITY_INSIDE, LOCALITY_UNKNOWN, LOCALITY_ACROSS };
	json_t *list = json_array();

	for (size_t i = 0; proof->ledger && i < ARRAY_SIZE(order); i++)
		list_foreach(connection, proof->ledger->connections)
			if (json_array_size(list) < LISTED_CONNECTIONS &&
			    connection_locality(proof->ledger->snap, connection) == order[i] &&
			    local_kind_of(&proof->verdict, connection) != LOCAL_UNUSED_HANDLE &&
			    connection_is_within(connection, proof->question.interval))
				json_array_append_new(list, connection_json(proof, connection));
	return list;
}

static json_t *loss_json(const struct loss loss[2])
{
	if (!loss[0].count.known && !loss[1].count.known)
		return json_null();
	return json_pack("{s:s, s:o, s:o}", "unit",
			 loss[!loss[0].count.known].in_packets ? "packets" : "bytes", "a_to_b",
			 report_count(loss[0].count), "b_to_a", report_count(loss[1].count));
}

static json_t *conditions_json(const struct verdict *verdict)
{
	json_t *list = json_array();

	for (size_t i = 0; i < VERDICT_CONDITIONS; i++)
		json_array_append_new(list, json_pack("{s:s, s:b}", "id", condition_name(i),
						      "holds", verdict->holds[i]));
	return list;
}

json_t *proof_json(const struct proof *proof)
{
	const struct snapshot *snap = proof->ledger ? proof->ledger->snap : NULL;
	const struct verdict *verdict = &proof->verdict;
	json_t *errors = json_array();

	list_foreach(error, proof->errors)
		json_array_append_new(
			errors, json_pack("{s:o, s:o, s:s?, s:I, s:b}", "port",
					  text_json(error->port->name), "counter",
					  text_json(error->counter->name), "class",
					  error->counter->error_class
						  ? error_class_names[error->counter->error_class]
						  : NULL,
					  "count", (json_int_t)error->count, "benign",
					  error->counter->role == ROLE_BENIGN));
	/* clang-format off */
	return json_pack("{s:s, s:o, s:o, s:s, s:b, s:s, s:o, s:o, s:{s:o, s:o}, s:o, s:o, s:o, s:I, s:o}",
			 "verdict", verdict_name(verdict->kind),
			 "reason", text_json(verdict->reason.text),
			 "conditions", conditions_json(verdict),
			 "evidence", verdict->physical ? "physical" : "indirect",
			 "calibrated", verdict->calibrated,
			 "record", verdict->complete ? "complete" : "sampled",
			 "a", report_port(snap, verdict->port[0]),
			 "b", report_port(snap, verdict->port[1]),
			 "wire_bytes",
				"a_to_b", report_count(verdict->wire_bytes[0]),
				"b_to_a", report_count(verdict->wire_bytes[1]),
			 "loss", loss_json(verdict->loss),
			 "group", snap ? proof_group_json(proof) : json_null(),
			 "errors", errors,
			 "connection_count", (json_int_t)verdict->connection_count,
			 "connections", connections_json(proof));
	/* clang-format on */
}

static struct text end_text(const json_t *connection, const char *name, const char *pid)
{
	return member_is_number(connection, pid)
		       ? text_format("%s (pid %.0f)", member_text(connection, name),
				     member_number(connection, pid))
		       : text_format("%s", member_text(connection, name));
}

static void print_connections(const json_t *report, FILE *out)
{
	double left = member_number(report, "connection_count");
	int printed = 0;

	member_foreach(connection, report, "connections") {
		const json_t *crossed = json_object_get(connection, "crossed");
		const char *locality = json_is_true(crossed) ? "crossed" : "looped";

		if (member_is_true(connection, "flush"))
			locality = "flush";
		if (printed++ == PRINTED_CONNECTIONS)
			break;
		fprintf(out, "  %s %s -> %s: %s%s%s\n",
			member_is_true(connection, "datagram") ? "datagrams" : "connection",
			end_text(connection, "from_name", "pid").text,
			end_text(connection, "to_name", "to_pid").text,
			json_is_null(crossed) ? "not followed to its end" : locality,
			member_is_true(connection, "local_route") ? " by a local route" : "",
			json_is_false(json_object_get(connection, "payload"))
				? ", with no payload"
				: member_number_text(connection, "packets", ", %.0f packets").text);
		left--;
	}
	if (left > 0)
		fprintf(out, "  and %.0f more connections\n", left);
}

static void print_direction(const json_t *report, const char *from, const char *to, FILE *out)
{
	struct text way = text_format("%s_to_%s", from, to);
	const json_t *bytes = json_object_get(report, "wire_bytes"),
		     *loss = json_object_get(report, "loss"),
		     *packets = json_object_get(report, "packets"),
		     *counts = json_object_get(packets, way.text);

	fprintf(out, "  %s -> %s: %s bytes on the wire",
		report_port_text(json_object_get(report, from)).text,
		report_port_text(json_object_get(report, to)).text,
		member_is_number(bytes, way.text)
			? text_format("%.0f", member_number(bytes, way.text)).text
			: "unknown");
	if (member_number(loss, way.text) > 0)
		fprintf(out, "; %.0f %s were lost", member_number(loss, way.text),
			member_text(loss, "unit"));
	if (counts)
		fprintf(out, "; %.0f %s sent, %.0f received", member_number(counts, "sent"),
			member_text(packets, "unit"), member_number(counts, "received"));
	fputc('\n', out);
}

static const char *remark_on(const json_t *error)
{
	static const char *const remarks[ERROR_CLASSES] = {
		[CLASS_CABLE] = " (cable error)",   [CLASS_CONGESTION] = " (congestion)",
		[CLASS_HOST_DROP] = " (host drop)", [CLASS_RETRY] = " (retry)",
		[CLASS_TIMEOUT] = " (timeout)",	    [CLASS_PATH] = " (damage on the way)",
	};

	if (member_is_true(error, "benign"))
		return " (as it may on a healthy link)";
	for (int i = CLASS_CABLE; i < ERROR_CLASSES; i++)
		if (!strcmp(member_text(error, "class"), error_class_names[i]))
			return remarks[i];
	return "";
}

void proof_print(const json_t *report, FILE *out)
{
	const char *verdict = member_text(report, "verdict");
	enum cli_colour colour = !strcmp(verdict, "unproven") ? CLI_YELLOW : CLI_RED;

	fprintf(out, "verdict: %s (%s evidence). %s\n",
		cli_paint(out, !strcmp(verdict, "crossed") ? CLI_GREEN : colour, verdict).text,
		member_text(report, "evidence"), member_text(report, "reason"));
	/* A loop of `test` that was never connected has no evidence. */
	if (member_is_number(report, "queues") && !member_number(report, "queues"))
		return;
	if (json_is_object(json_object_get(report, "group"))) {
		proof_print_group(json_object_get(report, "group"), out);
	} else if (json_is_object(json_object_get(report, "a"))) {
		print_direction(report, "a", "b", out);
		print_direction(report, "b", "a", out);
	}
	print_connections(report, out);
	fprintf(out, "  The record is %s%s.\n", member_text(report, "record"),
		member_is_true(report, "calibrated") ? ", and the counters are calibrated" : "");
	member_foreach(error, report, "errors")
		fprintf(out, "  %s: %s rose by %.0f%s\n", member_text(error, "port"),
			member_text(error, "counter"), member_number(error, "count"),
			remark_on(error));
}
