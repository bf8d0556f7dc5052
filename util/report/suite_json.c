/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <rdma/fabric.h>
#include <string.h>

#include "base/cli.h"
#include "qualify/bounds.h"
#include "report/report.h"

#define set json_object_set_new

static json_t *positive_or_null(double value)
{
	return value > 0 ? json_real(value) : json_null();
}

static json_t *measured_or_null(double value)
{
	return value >= 0 ? json_real(value) : json_null();
}

static json_t *count_json(uint64_t count)
{
	return json_integer((json_int_t)count);
}

static json_t *texts_json(const struct text *texts, size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, text_json(texts[i].text));
	return list;
}

static void copy_members(json_t *to, const json_t *from, const char *const *keys)
{
	for (; *keys; keys++)
		json_object_set(to, *keys, json_object_get(from, *keys));
}

static json_t *checks_json(const struct suite *suite, const struct check *checks,
			   enum check_id first, enum check_id end)
{
	json_t *list = json_array();

	for (enum check_id id = first; id < end; id++)
		if (suite_has_check(&suite->options, id))
			json_array_append_new(
				list, json_pack("{s:s, s:s, s:o}", "id", check_ids[id], "result",
						check_result_names[checks[id].result], "reason",
						text_json_or_null(checks[id].reason.text)));
	return list;
}

/* A broken bound is its case's alone. Any other failure of the loop is that of all its cases. */
static bool has_passed(const struct suite_loop *loop, const struct suite_case *test)
{
	for (enum check_id id = FIRST_LOOP_CHECK; id < CHECK_BOUNDS; id++)
		if (loop->judged.checks[id].result == CHECK_FAIL)
			return false;
	return !*test->failure.text;
}

static json_t *latency_json(const struct suite_case *test)
{
	if (!test->latency.count)
		return json_null();
	/* clang-format off */
	return json_pack("{s:o, s:f, s:o, s:o, s:o, s:f}",
			 "samples", count_json(test->latency.count),
			 "min", (double)test->latency.min / 1e3,
			 "p50", measured_or_null(case_latency(test, 50) * 1e6),
			 "p99", measured_or_null(case_latency(test, 99) * 1e6),
			 "p999", measured_or_null(case_latency(test, 99.9) * 1e6),
			 "max", (double)test->latency.max / 1e3);
	/* clang-format on */
}

static json_t *wrong_json(const struct burst_checks *checks)
{
	const struct wrong_message *wrong = &checks->first_wrong;

	if (!checks->wrong_bytes)
		return json_null();
	return json_pack("{s:s, s:o, s:o, s:o}", "kind", block_fault_names[wrong->fault.kind],
			 "queue", count_json(wrong->queue), "message", count_json(wrong->number),
			 "offset", count_json(wrong->fault.offset));
}

static json_t *case_json(const struct suite_loop *loop, const struct suite_case *test)
{
	double ceiling = loop_ceiling(loop, test->size, test->direction);
	double rate = case_payload_rate(test);
	json_t *result = json_object();

	set(result, "loop", text_json(loop->name.text));
	set(result, "op", json_string(operations[test->operation].name));
	set(result, "direction", json_string(direction_names[test->direction]));
	set(result, "size", count_json(test->size));
	set(result, "queues", count_json(loop->shape.queues));
	set(result, "threads", count_json(loop->shape.threads));
	set(result, "passed", json_boolean(has_passed(loop, test)));
	set(result, "reason", text_json_or_null(test->failure.text));
	set(result, "messages", count_json(test->messages));
	set(result, "seconds", json_real(test->seconds));
	set(result, "payload_bps", json_real(rate));
	set(result, "ceiling_bps", positive_or_null(ceiling));
	set(result, "efficiency_percent",
	    measured_or_null(ceiling > 0 ? 100 * rate / ceiling : -1));
	set(result, "wire_bps", measured_or_null(case_wire_rate(test)));
	set(result, "messages_per_second", json_real(rate / 8 / (double)test->size));
	set(result, "timed_with_checking", json_boolean(test->is_timed_with_checking));
	set(result, "latency_us", latency_json(test));
	set(result, "moved_bytes", count_json(test->moved_bytes));
	set(result, "checked_bytes", count_json(test->checks.checked_bytes));
	set(result, "wrong_bytes", count_json(test->checks.wrong_bytes));
	set(result, "first_wrong", wrong_json(&test->checks));
	return result;
}

static json_t *port_json(const struct suite_loop *loop, int side)
{
	const struct port *port = loop->path.port[side];
	const struct ledger *ledger = loop->judged.proof.ledger;
	json_t *object = report_port(loop->suite->snap, port);

	if (port)
		json_object_update_new(
			object,
			card_json(&loop->cards[side], ledger ? ledger_port(ledger, port) : NULL,
				  ledger ? loop->round->error_interval : (struct interval){ 0 }));
	if (loop->path.addr[side])
		set(object, "address", text_json(ip_text(&loop->path.addr[side]->ip).text));
	return object;
}

/* `test` knows whether every packet arrived, and so can excuse more counters than `run`. */
static json_t *excuse_errors(const struct suite_loop *loop, json_t *errors)
{
	size_t index = 0;

	list_foreach(error, loop->judged.proof.errors)
		set(json_array_get(errors, index++), "benign",
		    json_boolean(faults_excuse(error->counter, &loop->delivery)));
	return json_incref(errors);
}

static json_t *packets_json(const struct delivery *delivery)
{
	static const char *const units[] = {
		[DELIVERY_PACKETS] = "packets", [DELIVERY_SEGMENTS] = "segments"
	};
	json_t *packets =
		delivery->unit ? json_pack("{s:s}", "unit", units[delivery->unit]) : json_null();

	for (int side = 0; delivery->unit && side < 2; side++)
		set(packets, direction_names[side],
		    json_pack("{s:o, s:o}", "sent", count_json(delivery->sent[side]), "received",
			      count_json(delivery->received[side])));
	return packets;
}

static json_t *faults_json(const struct faults *faults)
{
	json_t *counts = json_object();

	for (int fault = 0; fault < FAULTS; fault++)
		set(counts, fault_names[fault], count_json(faults->count[fault]));
	return counts;
}

/* What found the errors. With none, the bound rests on the bits that were compared. */
static json_t *checked_by_json(const struct error_rate *rate)
{
	struct text checks = { "" };

	if (rate->errors[FOUND_IN_PAYLOAD] || !error_rate_errors(rate))
		text_join(&checks, " and ", "payload comparison");
	if (rate->errors[FOUND_BY_PACKET_COUNTS])
		text_join(&checks, " and ", "packet counts");
	if (rate->errors[FOUND_BY_ERROR_COUNTERS])
		text_join(&checks, " and ", "error counters");
	return json_string(checks.text);
}

static void add_error_rate(json_t *object, const struct error_rate *rate)
{
	set(object, "bit_error_rate_bound", positive_or_null(rate->bound));
	set(object, "bit_error_rate_basis",
	    rate->bound > 0
		    ? json_pack("{s:o, s:f, s:o}", "checked_by", checked_by_json(rate), "bits",
				rate->bits, "errors", count_json(error_rate_errors(rate)))
		    : json_null());
}

static json_t *timeline_json(const struct timeline *timeline)
{
	json_t *points = json_array();

	for (const struct timeline_point *at = timeline->points;
	     at < timeline->points + timeline->count; at++)
		json_array_append_new(
			points, json_pack("{s:f, s:f, s:f, s:o, s:o}", "seconds", at->seconds,
					  "payload_bps", at->bits / at->busy_seconds, "least_bps",
					  at->least_bps, "errors", count_json(at->errors),
					  "retries", count_json(at->retries)));
	return points;
}

static void add_sentence(json_t *sentences, const char *text)
{
	const json_t *known;
	size_t index;

	json_array_foreach(sentences, index, known)
		if (!strcmp(json_string_value(known), text))
			return;
	json_array_append_new(sentences, text_json(text));
}

/* What failed comes before what is unknown. A loop that never began has one reason. */
static json_t *reasons_json(const struct suite_loop *loop)
{
	static const enum check_result order[] = { CHECK_FAIL, CHECK_UNKNOWN };
	json_t *reasons = json_array();

	list_foreach(test, loop->cases)
		if (*test->failure.text)
			add_sentence(reasons, case_sentence(test, test->failure).text);
	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		for (enum check_id id = FIRST_LOOP_CHECK; id < CHECKS; id++) {
			const struct check *check = &loop->judged.checks[id];

			if (check->result == order[i] && *check->reason.text &&
			    (loop->round || !json_array_size(reasons)))
				add_sentence(reasons, check->reason.text);
		}
	}
	return reasons;
}

static json_t *not_run_json(const struct suite_loop *loop)
{
	json_t *names = json_array();

	list_foreach(test, loop->cases)
		if (!test->has_run)
			json_array_append_new(names, json_string(case_name(test).text));
	return names;
}

static const char *const verdict_keys[] = { "verdict", "reason",     "evidence", "calibrated",
					    "record",  "wire_bytes", NULL };

static json_t *loop_json(const struct suite_loop *loop)
{
	const struct loop_judgement *judged = &loop->judged;
	json_t *object = json_object(), *proof = proof_json(&judged->proof);

	set(object, "name", text_json(loop->name.text));
	set(object, "passed", json_boolean(judged->outcome == SUITE_PASSED));
	set(object, "outcome", json_string(suite_outcome_names[judged->outcome]));
	set(object, "checks", checks_json(loop->suite, judged->checks, FIRST_LOOP_CHECK, CHECKS));
	set(object, "reasons", reasons_json(loop));
	copy_members(object, proof, verdict_keys);
	set(object, "a", port_json(loop, SIDE_A));
	set(object, "b", port_json(loop, SIDE_B));
	set(object, "queues", count_json(loop->round ? loop->shape.queues : 0));
	set(object, "threads", count_json(loop->round ? loop->shape.threads : 0));
	set(object, "round", count_json(loop->round_number + 1));
	set(object, "link_bps", positive_or_null(loop_link_rate(loop)));
	set(object, "ceiling_bps", positive_or_null(loop_ceiling(loop, UNITS_MAX_SIZE, A_TO_B)));
	set(object, "packets", packets_json(&loop->delivery));
	set(object, "errors", excuse_errors(loop, json_object_get(proof, "errors")));
	set(object, "faults", faults_json(&judged->faults));
	set(object, "retries",
	    count_json(judged->faults.are_retries_late ? judged->faults.retries : 0));
	add_error_rate(object, &judged->error_rate);
	set(object, "not_run", not_run_json(loop));
	set(object, "timeline", timeline_json(&loop->timeline));
	json_decref(proof);
	return object;
}

static json_t *bounds_json(const struct suite_options *options)
{
	bool is_percentage = options->bandwidth_is_percentage;

	/* clang-format off */
	return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}",
			 "min_bandwidth_bps", positive_or_null(is_percentage ? 0 : options->min_bandwidth),
			 "min_bandwidth_percent", positive_or_null(is_percentage ? options->min_bandwidth : 0),
			 "min_efficiency_percent", positive_or_null(options->min_efficiency),
			 "max_latency_us", positive_or_null(options->max_latency * 1e6),
			 "max_ber", positive_or_null(options->max_ber),
			 "duration_seconds", positive_or_null(options->duration),
			 "max_errors", count_json(options->max_errors));
	/* clang-format on */
}

static json_t *notes_json(const struct suite *suite)
{
	json_t *notes = texts_json(suite->notes.items, suite->notes.count);

	list_foreach(untested, suite->untested)
		if (!untested->is_expected)
			json_array_append_new(
				notes, text_json(text_format("%s was not tested: %s.",
							     untested->port->name, untested->reason)
							 .text));
	list_foreach(loop, suite->loops) {
		struct text imbalance = loop->round ? loop_imbalance(loop) : (struct text){ "" };

		if (*imbalance.text)
			json_array_append_new(
				notes,
				text_json(text_format("%s: %s", loop->name.text, imbalance.text)
						  .text));
	}
	return notes;
}

/* The first that failed, else the first that did not pass, else the first. */
static size_t leading_loop(const struct suite *suite)
{
	for (size_t i = 0; i < suite->loops.count; i++)
		if (suite->loops.items[i].judged.outcome == suite->outcome)
			return i;
	return 0;
}

static void add_loops(json_t *report, const struct suite *suite)
{
	json_t *loops = json_array(), *results = json_array(), *errors = json_array();
	const json_t *leader, *reason;
	size_t index;

	list_foreach(loop, suite->loops) {
		json_t *object = loop_json(loop);

		json_array_foreach(json_object_get(object, "reasons"), index, reason)
			json_array_append_new(
				json_object_get(report, "reasons"),
				json_sprintf("%s: %s",
					     json_string_value(json_object_get(object, "name")),
					     json_string_value(reason)));
		json_array_extend(errors, json_object_get(object, "errors"));
		json_array_append_new(loops, object);
		list_foreach(test, loop->cases)
			if (test->has_run)
				json_array_append_new(results, case_json(loop, test));
	}
	leader = json_array_get(loops, leading_loop(suite));
	if (leader) {
		copy_members(report, leader, verdict_keys);
		copy_members(report, leader, (const char *const[]){ "a", "b", NULL });
	}
	set(report, "errors", errors);
	set(report, "loops", loops);
	set(report, "results", results);
}

static void add_ports(json_t *report, const struct suite *suite)
{
	json_t *ports = json_array(), *untested = json_array();

	list_foreach(port, suite->ports) {
		json_t *object = port->port
					 ? report_port(suite->snap, port->port)
					 : json_pack("{s:o, s:n, s:n}", "name",
						     text_json(port->name.text), "device", "port");

		set(object, "outcome", json_string(suite_outcome_names[port->outcome]));
		set(object, "checks", checks_json(suite, port->checks, 0, FIRST_LOOP_CHECK));
		set(object, "health", json_string(health_names[port->health]));
		set(object, "reasons", texts_json(&port->reason, *port->reason.text ? 1 : 0));
		json_array_append_new(ports, object);
	}
	list_foreach(entry, suite->untested)
		json_array_append_new(untested,
				      json_pack("{s:o, s:s, s:b}", "port",
						report_port(suite->snap, entry->port), "reason",
						entry->reason, "expected", entry->is_expected));
	set(report, "ports", ports);
	set(report, "untested", untested);
	set(report, "pairing", json_string(suite->options.all_pairs ? "all" : "ring"));
}

json_t *suite_json(const struct suite *suite)
{
	json_t *report = json_pack("{s:b}", "passed", suite->outcome == SUITE_PASSED);

	set(report, "outcome", json_string(suite_outcome_names[suite->outcome]));
	set(report, "reasons", texts_json(suite->reasons.items, suite->reasons.count));
	set(report, "notes", notes_json(suite));
	json_object_update_new(report, origin_json());
	set(report, "kernel", text_json(suite->snap->host.kernel));
	set(report, "libfabric",
	    json_sprintf("%u.%u", FI_MAJOR(fi_version()), FI_MINOR(fi_version())));
	set(report, "labels",
	    suite->options.labels ? json_incref(suite->options.labels) : json_object());
	set(report, "tclass", count_json(suite->options.class.tclass));
	set(report, "sl", count_json(suite->options.class.sl));
	set(report, "bounds", bounds_json(&suite->options));
	set(report, "verify", json_string(verify_names[suite->options.verify]));
	set(report, "finished", json_boolean(suite->is_finished));
	set(report, "interrupted", json_boolean(suite->is_interrupted || !suite->is_finished));
	set(report, "seconds", json_real(suite->seconds));
	add_error_rate(report, &suite->error_rate);
	json_object_update_new(report, proof_json(&suite->proof));
	set(report, "left_out", texts_json(suite->left_out.items, suite->left_out.count));
	/* Those are of one round, and the loops have it all. */
	json_object_del(report, "group");
	add_ports(report, suite);
	add_loops(report, suite);
	set(report, "findings", report_findings(&suite->findings));
	return report;
}
