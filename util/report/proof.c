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

static struct rig_text end_name(const struct rig *rig, const struct rig_connection_end *end)
{
	const struct rig_port *port = rig_end_port(rig, end);

	if (port)
		return rig_format("%s", port->name);
	return end->address.family ? rig_ip_text(&end->address) : rig_format("unknown");
}

static json_t *connection_json(const struct proof *proof, const struct rig_connection *connection)
{
	const struct rig *rig = proof->ledger->rig;
	const struct rig_port *from = rig_end_port(rig, &connection->from),
			      *to = rig_end_port(rig, &connection->to);
	enum rig_course course = rig_connection_course(rig, connection);
	enum rig_standing standing = rig_standing_of(&proof->verdict, connection);

	if (standing == RIG_MAY_BE_FLUSH ||
	    (course == RIG_COURSE_ACROSS && connection->was_rerouted))
		course = RIG_COURSE_UNKNOWN;
	if (course == RIG_COURSE_ACROSS && connection->payload == RIG_PAYLOAD_SENT &&
	    proof->verdict.kind != RIG_CROSSED)
		course = RIG_COURSE_UNKNOWN;
	/* clang-format off */
	return json_pack("{s:o, s:o, s:i, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:b, s:b, s:b}",
			 "pid", pid_json(connection->from.pid),
			 "from", text_json(from->device),
			 "from_port", from->number,
			 "from_name", text_json(from->name),
			 "to", text_json_or_null(to ? to->device : ""),
			 "to_port", to ? json_integer(to->number) : json_null(),
			 "to_name", text_json(end_name(rig, &connection->to).text),
			 "to_pid", pid_json(connection->to.pid),
			 "crossed", course ? json_boolean(course == RIG_COURSE_ACROSS) : json_null(),
			 "payload", connection->payload ? json_boolean(connection->payload != RIG_PAYLOAD_NONE) : json_null(),
			 "packets", report_count((struct rig_count){ connection->packets > 0 || (connection->payload == RIG_PAYLOAD_NONE && !connection->is_datagram), (uint64_t)connection->packets }),
			 "datagram", connection->is_datagram,
			 "flush", standing == RIG_IS_FLUSH,
			 "local_route", connection->through_lo && from != to);
	/* clang-format on */
}

/* Looped ones first. */
static json_t *connections_json(const struct proof *proof)
{
	static const enum rig_course order[] = { RIG_COURSE_INSIDE, RIG_COURSE_UNKNOWN,
						 RIG_COURSE_ACROSS };
	json_t *list = json_array();

	for (size_t i = 0; proof->ledger && i < ARRAY_SIZE(order); i++)
		rig_foreach(connection, proof->ledger->connections)
			if (json_array_size(list) < RIG_LISTED_CONNECTIONS &&
			    rig_connection_course(proof->ledger->rig, connection) == order[i] &&
			    rig_standing_of(&proof->verdict, connection) != RIG_IS_UNUSED_HANDLE &&
			    rig_connection_is_within(connection, proof->question.interval))
				json_array_append_new(list, connection_json(proof, connection));
	return list;
}

static json_t *loss_json(const struct rig_loss loss[2])
{
	if (!loss[0].count.known && !loss[1].count.known)
		return json_null();
	return json_pack("{s:s, s:o, s:o}", "unit",
			 loss[!loss[0].count.known].in_packets ? "packets" : "bytes", "a_to_b",
			 report_count(loss[0].count), "b_to_a", report_count(loss[1].count));
}

static json_t *conditions_json(const struct rig_verdict *verdict)
{
	json_t *list = json_array();

	for (size_t i = 0; i < RIG_CONDITIONS; i++)
		json_array_append_new(list, json_pack("{s:s, s:b}", "id", rig_condition_name(i),
						      "holds", verdict->holds[i]));
	return list;
}

json_t *proof_json(const struct proof *proof)
{
	const struct rig *rig = proof->ledger ? proof->ledger->rig : NULL;
	const struct rig_verdict *verdict = &proof->verdict;
	json_t *errors = json_array();

	rig_foreach(error, proof->errors)
		json_array_append_new(
			errors,
			json_pack("{s:o, s:o, s:s?, s:I, s:b}", "port",
				  text_json(error->port->name), "counter",
				  text_json(error->counter->name), "class",
				  error->counter->error_class
					  ? rig_error_class_names[error->counter->error_class]
					  : NULL,
				  "count", (json_int_t)error->count, "benign",
				  error->counter->role == RIG_BENIGN));
	/* clang-format off */
	return json_pack("{s:s, s:o, s:o, s:s, s:b, s:s, s:o, s:o, s:{s:o, s:o}, s:o, s:o, s:o, s:I, s:o}",
			 "verdict", rig_verdict_name(verdict->kind),
			 "reason", text_json(verdict->reason.text),
			 "conditions", conditions_json(verdict),
			 "evidence", verdict->physical ? "physical" : "indirect",
			 "calibrated", verdict->calibrated,
			 "record", verdict->complete ? "complete" : "sampled",
			 "a", report_port(rig, verdict->port[0]),
			 "b", report_port(rig, verdict->port[1]),
			 "wire_bytes",
				"a_to_b", report_count(verdict->wire_bytes[0]),
				"b_to_a", report_count(verdict->wire_bytes[1]),
			 "loss", loss_json(verdict->loss),
			 "group", rig ? proof_group_json(proof) : json_null(),
			 "errors", errors,
			 "connection_count", (json_int_t)verdict->connection_count,
			 "connections", connections_json(proof));
	/* clang-format on */
}

static struct rig_text end_text(const json_t *connection, const char *name, const char *pid)
{
	return member_is_number(connection, pid)
		       ? rig_format("%s (pid %.0f)", member_text(connection, name),
				    member_number(connection, pid))
		       : rig_format("%s", member_text(connection, name));
}

static void print_connections(const json_t *report, FILE *out)
{
	double left = member_number(report, "connection_count");
	int printed = 0;

	member_foreach(connection, report, "connections") {
		const json_t *crossed = json_object_get(connection, "crossed");
		const char *course = json_is_true(crossed) ? "crossed" : "looped";

		if (member_is_true(connection, "flush"))
			course = "flush";
		if (printed++ == PRINTED_CONNECTIONS)
			break;
		fprintf(out, "  %s %s -> %s: %s%s%s\n",
			member_is_true(connection, "datagram") ? "datagrams" : "connection",
			end_text(connection, "from_name", "pid").text,
			end_text(connection, "to_name", "to_pid").text,
			json_is_null(crossed) ? "not followed to its end" : course,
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
	struct rig_text way = rig_format("%s_to_%s", from, to);
	const json_t *bytes = json_object_get(report, "wire_bytes"),
		     *loss = json_object_get(report, "loss"),
		     *packets = json_object_get(report, "packets"),
		     *counts = json_object_get(packets, way.text);

	fprintf(out, "  %s -> %s: %s bytes on the wire",
		report_port_text(json_object_get(report, from)).text,
		report_port_text(json_object_get(report, to)).text,
		member_is_number(bytes, way.text)
			? rig_format("%.0f", member_number(bytes, way.text)).text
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
	static const char *const remarks[RIG_ERROR_CLASSES] = {
		[RIG_CABLE] = " (cable error)",	  [RIG_CONGESTION] = " (congestion)",
		[RIG_HOST_DROP] = " (host drop)", [RIG_RETRY] = " (retry)",
		[RIG_TIMEOUT] = " (timeout)",	  [RIG_PATH] = " (damage on the way)",
	};

	if (member_is_true(error, "benign"))
		return " (as it may on a healthy link)";
	for (int i = RIG_CABLE; i < RIG_ERROR_CLASSES; i++)
		if (!strcmp(member_text(error, "class"), rig_error_class_names[i]))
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
