/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <sys/param.h>

#include "store/files.h"

#include "base/cli.h"
#include "store/fields.h"

#define MOST_COUNTERS 64
#define MOST_READINGS 1024
#define MOST_FOLDED 65536

struct stored_question {
	int port[2];
	struct question question;
};

static const char *const payloads[] = { [PAYLOAD_UNKNOWN] = "unknown",
					[PAYLOAD_NONE] = "none",
					[PAYLOAD_SENT] = "sent",
					[PAYLOAD_ARRIVED] = "moved" };

static const char *const selves[] = { [SELF_NOT] = "no",
				      [SELF_READS] = "reads",
				      [SELF_UNCOUNTED] = "uncounted",
				      [SELF_WRITES] = "writes" };

static const struct field question_fields[] = {
	{ FIELD_AS("a", struct stored_question, port[0], FIELD_INT), .required = true },
	{ FIELD_AS("b", struct stored_question, port[1], FIELD_INT), .required = true },
	{ FIELD_AS("binding", struct stored_question, question.binding, FIELD_BOOL),
	  .required = true },
	{ FIELD_AS("from_ms", struct stored_question, question.interval.from_ms, FIELD_INT64),
	  .required = true },
	{ FIELD_AS("to_ms", struct stored_question, question.interval.to_ms, FIELD_INT64),
	  .required = true },
	{ FIELD_AS("errors_from_ms", struct stored_question, question.errors_from_ms, FIELD_INT64),
	  .required = true },
	{ 0 },
};

/* Whatever could turn a doubt into a proof by its absence is required, if the first
 * release had it. */
static const struct field source_fields[] = {
	{ FIELD_AS("recorder", struct ledger, sources.recorder, FIELD_BOOL) },
	{ FIELD_AS("engine", struct ledger, sources.engine, FIELD_BOOL) },
	{ FIELD_AS("notes_lost", struct ledger, sources.records_lost, FIELD_BOOL),
	  .required = true },
	{ FIELD_AS("unknown_device", struct ledger, sources.unknown_device, FIELD_BOOL),
	  .required = true },
	{ FIELD_AS("shared_memory", struct ledger, sources.shared_memory, FIELD_BOOL) },
	{ FIELD_AS("counts_cm_requests", struct ledger, sources.counts_cm_requests, FIELD_BOOL) },
	{ FIELD_AS("cm_requests", struct ledger, sources.cm_requests, FIELD_INT64) },
	{ FIELD_AS("looks", struct ledger, sources.polls, FIELD_INT64) },
	{ FIELD_AS("failed_looks", struct ledger, sources.failed_polls, FIELD_INT64) },
	{ FIELD_AS("left_running_pid", struct ledger, left_running.pid, FIELD_INT),
	  .required = true },
	{ FIELD_AS("left_running_name", struct ledger, left_running.name, FIELD_TEXT) },
	{ FIELD(struct ledger, peer_elsewhere, FIELD_IP) },
	{ 0 },
};

static const struct field port_fields[] = {
	{ FIELD(struct port_ledger, physical, FIELD_BOOL) },
	{ FIELD(struct port_ledger, calibrated, FIELD_BOOL) },
	{ FIELD(struct port_ledger, surplus_percent, FIELD_INT) },
	{ FIELD_AS("domains_made", struct port_ledger, pds_made, FIELD_INT64), .required = true },
	{ FIELD_AS("domains_recorded", struct port_ledger, pds_recorded, FIELD_INT64),
	  .required = true },
	{ FIELD_AS("domains_polled", struct port_ledger, pds_polled, FIELD_INT64) },
	{ FIELD_AS("domains_foreign", struct port_ledger, pds_foreign, FIELD_INT64) },
	{ FIELD(struct port_ledger, qps_unseen, FIELD_INT64) },
	{ FIELD(struct port_ledger, has_hidden_qps, FIELD_BOOL), .required = true },
	{ FIELD(struct port_ledger, has_other_users, FIELD_BOOL), .required = true },
	{ FIELD(struct port_ledger, has_foreign_connection, FIELD_BOOL), .required = true },
	{ FIELD(struct port_ledger, foreign_pid, FIELD_INT) },
	{ FIELD(struct port_ledger, engine_bytes, FIELD_INT64) },
	{ 0 },
};

static const struct field series_fields[] = {
	{ FIELD_AS("name", struct series, counter.name, FIELD_TEXT), .required = true },
	{ FIELD_AS("source", struct series, counter.source, FIELD_ENUM),
	  FIELD_NAMES(counter_source_names), .required = true },
	{ FIELD_AS("role", struct series, counter.role, FIELD_ENUM),
	  FIELD_NAMES(counter_role_names), .required = true },
	{ FIELD_AS("unit", struct series, counter.unit, FIELD_INT), .required = true },
	{ FIELD_AS("bits", struct series, counter.bits, FIELD_INT) },
	{ FIELD_AS("class", struct series, counter.error_class, FIELD_ENUM),
	  FIELD_NAMES(error_class_names) },
	{ 0 },
};

static const struct field reading_fields[] = {
	{ FIELD(struct reading, ms, FIELD_INT64), .required = true },
	{ FIELD(struct reading, value, FIELD_INT64), .required = true },
	{ FIELD(struct reading, drift, FIELD_INT64) },
	{ 0 },
};

static const struct field connection_fields[] = {
	{ FIELD_AS("from", struct connection, from.port, FIELD_INT), .required = true },
	{ FIELD_AS("from_pid", struct connection, from.pid, FIELD_INT) },
	{ FIELD_AS("from_qp", struct connection, from.qp, FIELD_INT) },
	{ FIELD_AS("from_address", struct connection, from.address, FIELD_IP) },
	{ FIELD_AS("to", struct connection, to.port, FIELD_INT), .required = true },
	{ FIELD_AS("to_pid", struct connection, to.pid, FIELD_INT) },
	{ FIELD_AS("to_qp", struct connection, to.qp, FIELD_INT) },
	{ FIELD_AS("to_address", struct connection, to.address, FIELD_IP) },
	{ FIELD(struct connection, has_both_ends, FIELD_BOOL) },
	{ FIELD(struct connection, is_datagram, FIELD_BOOL) },
	{ FIELD(struct connection, is_multicast, FIELD_BOOL) },
	{ FIELD(struct connection, through_lo, FIELD_BOOL), .required = true },
	{ FIELD(struct connection, was_rerouted, FIELD_BOOL) },
	{ FIELD(struct connection, to_itself, FIELD_ENUM), FIELD_NAMES(selves) },
	{ FIELD(struct connection, payload, FIELD_ENUM), FIELD_NAMES(payloads) },
	{ FIELD(struct connection, least_bytes, FIELD_INT64), .required = true },
	{ FIELD(struct connection, packets, FIELD_INT64) },
	{ FIELD(struct connection, first_ms, FIELD_INT64), .required = true },
	{ FIELD(struct connection, last_ms, FIELD_INT64), .required = true },
	{ FIELD(struct connection, count, FIELD_INT64), .required = true },
	{ 0 },
};

static json_t *write_ports(const struct ledger *ledger)
{
	json_t *ports = fields_write_list(port_fields, ledger->ports);

	for (size_t i = 0; i < ledger->ports.count; i++) {
		const struct port_ledger *entry = &ledger->ports.items[i];
		json_t *counters = fields_write_list(series_fields, entry->series);

		for (size_t n = 0; n < entry->series.count; n++)
			json_object_set_new(
				json_array_get(counters, n), "readings",
				fields_write_list(reading_fields, entry->series.items[n].readings));
		json_object_set_new(json_array_get(ports, i), "counters", counters);
	}
	return ports;
}

json_t *ledger_write(const struct ledger *ledger, const struct question *question)
{
	struct stored_question stored = { .question = *question };
	json_t *group = json_array();

	for (size_t i = 0; i < ledger->snap->ports.count; i++)
		if (question->in_group[i])
			json_array_append_new(group, json_integer((json_int_t)i));
	for (int side = 0; side < 2; side++)
		stored.port[side] =
			question->port[side]
				? (int)(question->port[side] - ledger->snap->ports.items)
				: NO_PORT;
	/* clang-format off */
	return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}",
			 "question", fields_write(question_fields, &stored),
			 "group", group,
			 "sources", fields_write(source_fields, ledger),
			 "connections", fields_write_list(connection_fields, ledger->connections),
			 "folded", fields_write_list(connection_fields, ledger->folded),
			 "ports", write_ports(ledger),
			 "snapshot", snapshot_write(ledger->snap));
	/* clang-format on */
}

bool ledger_save(const struct ledger *ledger, const struct question *question, json_t *report,
		 FILE *file)
{
	json_t *document;

	if (!file)
		return true;
	if (!ledger) {
		cli_warn("--ledger: nothing was run, so there is no evidence to save");
		return !fclose(file);
	}
	document = json_pack("{s:i, s:O}", "format", DOCUMENT_FORMAT, "report", report);
	json_object_update_new(document, ledger_write(ledger, question));
	json_dumpf(document, file, JSON_COMPACT);
	fputc('\n', file);
	json_decref(document);
	return cli_close(file, "the ledger");
}

static bool refuse(struct text *error, const char *reason)
{
	*error = text_format("%s", reason);
	return false;
}

static bool read_ports(const json_t *document, struct ledger *ledger, struct text *error)
{
	if (!fields_read_list(port_fields, document, "ports", MAX_PORTS, ledger->ports, error))
		return false;
	if (ledger->ports.count != ledger->snap->ports.count)
		return refuse(error, "its ports are not those of its snapshot");

	for (size_t i = 0; i < ledger->ports.count; i++) {
		const json_t *port = json_array_get(json_object_get(document, "ports"), i);
		struct port_ledger *entry = &ledger->ports.items[i];

		if (!fields_read_list(series_fields, port, "counters", MOST_COUNTERS, entry->series,
				      error))
			return false;
		for (size_t n = 0; n < entry->series.count; n++)
			if (!fields_read_list(reading_fields,
					      json_array_get(json_object_get(port, "counters"), n),
					      "readings", MOST_READINGS,
					      entry->series.items[n].readings, error))
				return false;
	}
	return true;
}

static bool is_port(const struct snapshot *snap, int index)
{
	return index >= 0 && (size_t)index < snap->ports.count;
}

static bool accept_connection(const struct snapshot *snap, struct connection *connection)
{
	/* Release 0.2 wrote "moved" for datagrams that were only known to have been sent. */
	if (connection->is_datagram && connection->payload == PAYLOAD_ARRIVED)
		connection->payload = PAYLOAD_SENT;
	return is_port(snap, connection->from.port) &&
	       (connection->to.port == NO_PORT || is_port(snap, connection->to.port)) &&
	       connection->count > 0;
}

static bool read_connections(const json_t *document, struct ledger *ledger, struct text *error)
{
	bool sound = true;

	if (!fields_read_list(connection_fields, document, "connections",
			      (size_t)2 * LISTED_CONNECTIONS, ledger->connections, error) ||
	    !fields_read_list(connection_fields, document, "folded", MOST_FOLDED, ledger->folded,
			      error))
		return false;
	list_foreach(connection, ledger->connections)
		sound &= accept_connection(ledger->snap, connection);
	list_foreach(connection, ledger->folded)
		sound &= accept_connection(ledger->snap, connection);
	return sound ||
	       refuse(error, "a connection has no count, or a port that the snapshot lacks");
}

static bool read_question(const json_t *document, const struct snapshot *snap,
			  struct question *question, struct text *error)
{
	struct stored_question stored = { 0 };
	const json_t *place;
	size_t index;

	if (!fields_read(question_fields, json_object_get(document, "question"), &stored, error))
		return false;
	*question = stored.question;
	json_array_foreach(json_object_get(document, "group"), index, place) {
		if (!json_is_integer(place) ||
		    (uint64_t)json_integer_value(place) >= MIN(snap->ports.count, MAX_PORTS))
			return refuse(error, "its group has a port that the snapshot lacks");
		question->in_group[json_integer_value(place)] = true;
	}
	if (stored.port[0] == NO_PORT && stored.port[1] == NO_PORT)
		return true;
	if (!is_port(snap, stored.port[0]) || !is_port(snap, stored.port[1]))
		return refuse(error, "its loop has a port that the snapshot lacks");
	question->port[0] = &snap->ports.items[stored.port[0]];
	question->port[1] = &snap->ports.items[stored.port[1]];
	return true;
}

bool ledger_read(const json_t *document, struct snapshot *snap, struct ledger *ledger,
		 struct question *question, struct text *error)
{
	*snap = (struct snapshot){ 0 };
	*ledger = (struct ledger){ .snap = snap };
	if (!json_object_get(document, "sources"))
		return refuse(error, "it is not a ledger, which run and test write with --ledger");
	if (snapshot_read(json_object_get(document, "snapshot"), snap, error) &&
	    fields_read(source_fields, json_object_get(document, "sources"), ledger, error) &&
	    read_ports(document, ledger, error) && read_connections(document, ledger, error) &&
	    read_question(document, snap, question, error))
		return true;
	ledger_free(ledger);
	snapshot_free(snap);
	return false;
}
