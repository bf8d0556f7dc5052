/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "report/report.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/cli.h"
#include "store/fields.h"
#include "store/files.h"

#define PRINTED_CONNECTIONS 10

struct listing {
	RIG_LIST(const struct rig_connection *) list;
};

/* Looped ones first. */
static struct listing list_connections(const struct proof *proof, size_t most)
{
	static const enum rig_course order[] = { RIG_COURSE_INSIDE, RIG_COURSE_UNKNOWN,
						 RIG_COURSE_ACROSS };
	struct listing listing = { 0 };

	for (size_t i = 0; proof->ledger && i < ARRAY_SIZE(order); i++)
		rig_foreach(connection, proof->ledger->connections)
			if (listing.list.count < most &&
			    rig_connection_course(proof->ledger->rig, connection) == order[i] &&
			    rig_connection_is_within(connection, proof->question.interval))
				*cli_append(listing.list) = connection;
	return listing;
}

static const char *evidence(const struct rig_verdict *verdict)
{
	return verdict->physical ? "physical" : "indirect";
}

static const char *record(const struct rig_verdict *verdict)
{
	return verdict->complete ? "complete" : "sampled";
}

static json_t *pid_json(int pid)
{
	return pid > 0 ? json_integer(pid) : json_null();
}

static json_t *connection_json(const struct rig *rig, const struct rig_connection *connection)
{
	const struct rig_port *from = rig_end_port(rig, &connection->from),
			      *to = rig_end_port(rig, &connection->to);
	enum rig_course course = rig_connection_course(rig, connection);

	/* clang-format off */
	return json_pack("{s:o, s:o, s:i, s:o, s:o, s:o, s:o, s:o, s:b}",
			 "pid", pid_json(connection->from.pid),
			 "from", text_json(from->device),
			 "from_port", from->number,
			 "to", text_json_or_null(to ? to->device : ""),
			 "to_port", to ? json_integer(to->number) : json_null(),
			 "to_pid", pid_json(connection->to.pid),
			 "crossed", course ? json_boolean(course == RIG_COURSE_ACROSS) : json_null(),
			 "payload", connection->payload ? json_boolean(connection->payload == RIG_PAYLOAD_MOVED) : json_null(),
			 "datagram", connection->is_datagram);
	/* clang-format on */
}

json_t *proof_json(const struct proof *proof)
{
	const struct rig *rig = proof->ledger ? proof->ledger->rig : NULL;
	struct listing listing = list_connections(proof, RIG_LISTED_CONNECTIONS);
	const struct rig_verdict *verdict = &proof->verdict;
	json_t *errors = json_array(), *connections = json_array();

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
	rig_foreach(connection, listing.list)
		json_array_append_new(connections, connection_json(rig, *connection));
	free(listing.list.items);
	/* clang-format off */
	return json_pack("{s:s, s:o, s:s, s:b, s:s, s:o, s:o, s:{s:o, s:o}, s:o, s:I, s:o}",
			 "verdict", rig_verdict_name(verdict->kind),
			 "reason", text_json(verdict->reason.text),
			 "evidence", evidence(verdict),
			 "calibrated", verdict->calibrated,
			 "record", record(verdict),
			 "a", report_port(rig, verdict->port[0]),
			 "b", report_port(rig, verdict->port[1]),
			 "wire_bytes",
				"a_to_b", report_count(verdict->wire_bytes[0]),
				"b_to_a", report_count(verdict->wire_bytes[1]),
			 "errors", errors,
			 "connection_count", (json_int_t)verdict->connection_count,
			 "connections", connections);
	/* clang-format on */
}

static void print_line(FILE *out, struct rig_text line)
{
	text_clean(line.text);
	fprintf(out, "%s\n", line.text);
}

static struct rig_text end_text(const struct rig *rig, const struct rig_connection_end *end)
{
	const struct rig_port *port = rig_end_port(rig, end);

	if (!port)
		return end->address.family ? rig_ip_text(&end->address) : rig_format("unknown");
	return end->pid > 0 ? rig_format("%s (pid %d)", port->name, end->pid)
			    : rig_format("%s", port->name);
}

static void print_connections(const struct proof *proof, FILE *out)
{
	static const char *const courses[] = { [RIG_COURSE_UNKNOWN] = "not followed",
					       [RIG_COURSE_INSIDE] = "looped",
					       [RIG_COURSE_ACROSS] = "crossed" };
	static const char *const payloads[] = { [RIG_PAYLOAD_UNKNOWN] = "",
						[RIG_PAYLOAD_NONE] = ", with no payload",
						[RIG_PAYLOAD_MOVED] = "" };
	struct listing listing = list_connections(proof, PRINTED_CONNECTIONS);
	const struct rig *rig = proof->ledger->rig;

	rig_foreach(listed, listing.list) {
		const struct rig_connection *connection = *listed;

		print_line(out, rig_format("  %s %.100s -> %.100s: %s%s%s",
					   connection->is_datagram ? "datagrams" : "connection",
					   end_text(rig, &connection->from).text,
					   end_text(rig, &connection->to).text,
					   courses[rig_connection_course(rig, connection)],
					   connection->through_lo ? " through lo" : "",
					   payloads[connection->payload]));
	}
	if (proof->verdict.connection_count > listing.list.count)
		fprintf(out, "  and %" PRIu64 " more connections\n",
			proof->verdict.connection_count - listing.list.count);
	free(listing.list.items);
}

struct rig_text proof_basis(const struct proof *proof)
{
	return rig_format("The record is %s, and the counters are %s.", record(&proof->verdict),
			  proof->verdict.calibrated ? "calibrated" : "not calibrated");
}

void proof_print(const struct proof *proof, FILE *out)
{
	const struct rig_verdict *verdict = &proof->verdict;
	enum cli_colour colour = verdict->kind == RIG_UNPROVEN ? CLI_YELLOW : CLI_RED;
	const struct rig *rig = proof->ledger->rig;

	fprintf(out, "verdict: %s (%s evidence). ",
		cli_paint(out, verdict->kind == RIG_CROSSED ? CLI_GREEN : colour,
			  rig_verdict_name(verdict->kind))
			.text,
		evidence(verdict));
	print_line(out, verdict->reason);
	for (int side = 0; side < 2 && verdict->port[side]; side++) {
		struct rig_count bytes = verdict->wire_bytes[side];

		print_line(out, rig_format("  %.130s -> %.130s: %.20s bytes on the wire",
					   rig_port_text(rig, verdict->port[side]).text,
					   rig_port_text(rig, verdict->port[!side]).text,
					   bytes.known ? rig_format("%" PRIu64, bytes.value).text
						       : "unknown"));
	}
	print_connections(proof, out);
	fprintf(out, "  %s\n", proof_basis(proof).text);
	rig_foreach(error, proof->errors)
		print_line(out, rig_format("  %s: %s rose by %" PRIu64 "%s", error->port->name,
					   error->counter->name, error->count,
					   error->counter->role == RIG_BENIGN
						   ? " (as it may on a healthy link)"
						   : ""));
}

int proof_status(const struct proof *proof)
{
	if (proof->verdict.kind == RIG_CROSSED)
		return CLI_HOLDS;
	return proof->verdict.kind == RIG_UNPROVEN ? CLI_CANNOT_TELL : CLI_FAULT;
}

bool proof_save(const struct proof *proof, json_t *members, FILE *file)
{
	json_t *document;

	if (!file)
		return true;
	if (!proof->ledger) {
		cli_warn("--ledger: nothing was run, so there is no evidence to save");
		return !fclose(file);
	}
	document = json_pack("{s:i, s:O}", "format", DOCUMENT_FORMAT, "report", members);
	json_object_update_new(document, ledger_write(proof->ledger, &proof->question));
	json_dumpf(document, file, JSON_COMPACT);
	fputc('\n', file);
	json_decref(document);
	return cli_close(file, "the ledger");
}
