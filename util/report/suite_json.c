/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "report/json.h"

#include "base/text.h"
#include "report/suite.h"

static json_t *latency_json(const struct suite_case *test)
{
	if (!test->latency.count)
		return json_null();
	/* clang-format off */
	return json_pack("{s:I, s:f, s:f, s:f, s:f, s:f}",
			 "samples", (json_int_t)test->latency.count,
			 "min", (double)test->latency.min / 1e3,
			 "p50", case_latency(test, 50) * 1e6,
			 "p99", case_latency(test, 99) * 1e6,
			 "p999", case_latency(test, 99.9) * 1e6,
			 "max", case_latency(test, 100) * 1e6);
	/* clang-format on */
}

static json_t *case_json(const struct suite_loop *loop, const struct suite_case *test)
{
	/* clang-format off */
	return json_pack("{s:o, s:s, s:s, s:I, s:b, s:I, s:f, s:f, s:o, s:f, s:o, s:I, s:I}",
			 "loop", text_json(loop_name(loop).text),
			 "op", operation_names[test->operation],
			 "direction", direction_names[test->direction],
			 "size", (json_int_t)test->size,
			 "passed", !*test->failure.text,
			 "messages", (json_int_t)test->operations,
			 "seconds", test->seconds,
			 "payload_bps", case_payload_rate(test),
			 "wire_bps", case_wire_rate(test) < 0 ? json_null() : json_real(case_wire_rate(test)),
			 "messages_per_second", (double)test->operations / test->seconds,
			 "latency_us", latency_json(test),
			 "checked_bytes", (json_int_t)test->checked_bytes,
			 "wrong_bytes", (json_int_t)test->wrong_bytes);
	/* clang-format on */
}

static void append_reason(const char *reason, void *list)
{
	json_array_append_new(list, text_json(reason));
}

json_t *suite_json(const struct suite *suite)
{
	json_t *report = json_pack("{s:b}", "passed", suite->outcome == SUITE_PASSED);
	json_t *results = json_array(), *reasons = json_array();

	rig_foreach(loop, suite->loops)
		rig_foreach(test, loop->cases)
			if (test->operations)
				json_array_append_new(results, case_json(loop, test));
	suite_each_reason(suite, append_reason, reasons);

	json_object_set_new(report, "reasons", reasons);
	json_object_update_new(report, proof_json(&suite->proof));
	json_object_set_new(report, "interrupted", json_boolean(atomic_load(&suite->interrupted)));
	json_object_set_new(report, "seconds", json_real(suite->seconds));
	json_object_set_new(report, "bit_error_rate_bound",
			    suite->error_rate_bound > 0 ? json_real(suite->error_rate_bound)
							: json_null());
	json_object_set_new(report, "results", results);
	return report;
}
