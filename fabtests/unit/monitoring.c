/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The forms of test's report for a scheduler and a monitor: the one line, and the metrics. */
#include "report/report.h"

#include "unit.h"

/* A lossy port with a module that is in two loops, and a port that is missing. */
static const char failed[] =
	"{'outcome': 'failed', 'started': '2027-01-01T00:00:00Z', 'seconds': 2.5, 'ports': ["
	"  {'name': 'p0', 'device': 'p0', 'port': 1, 'health': 'good',"
	"   'checks': [{'id': 'link', 'result': 'pass'}]},"
	"  {'name': 'p1', 'device': 'p1', 'port': 1, 'health': 'bad', 'reasons': ['It loses.']},"
	"  {'name': 'gone', 'device': null, 'port': null, 'health': 'bad',"
	"   'reasons': ['It is missing.']}],"
	" 'loops': ["
	"  {'name': 'p0,p1', 'queues': 1, 'faults': {'lost': 3},"
	"   'checks': [{'id': 'delivery', 'result': 'fail', 'reason': 'Lost: 3.'}],"
	"   'b': {'name': 'p1', 'device': 'p1', 'port': 1, 'module': {'rx_power_dbm': [0, -10]}}},"
	"  {'name': 'p1,gone', 'queues': 0, 'faults': {'lost': 0},"
	"   'a': {'name': 'p1', 'device': 'p1', 'port': 1, 'module': {'rx_power_dbm': [0, -10]}}}],"
	" 'results': [{'loop': 'p0,p1', 'op': 'write', 'direction': 'both', 'size': 64,"
	"   'payload_bps': 8e9, 'latency_us': {'p50': 2, 'p99': null}}]}";

static json_t *parse(const char *text)
{
	static char json[sizeof(failed)];

	text_set(json, text);
	for (char *quote = json; (quote = strchr(quote, '\''));)
		*quote = '"';
	return json_loads(json, 0, NULL);
}

/* Frees @report. */
static const char *draw(void (*write)(const json_t *report, FILE *out), json_t *report)
{
	static char text[1 << 16];
	FILE *out = fmemopen(text, sizeof(text), "w");

	ck_assert_ptr_nonnull(report);
	write(report, out);
	fclose(out);
	json_decref(report);
	return text;
}

static size_t count(const char *text, const char *part)
{
	size_t found = 0;

	for (; (text = strstr(text, part)); text++)
		found++;
	return found;
}

static const struct {
	const char *report, *line;
} lines[] = {
	{ failed, "FAIL: p1, gone are bad. p1: It loses. gone: It is missing.\n" },
	{ "{'outcome': 'failed', 'ports': [{'name': 'a', 'health': 'suspect'}], 'loops': "
	  "[{'name': 'a,b', 'checks': [{'result': 'fail', 'reason': 'Lost: 3.'}]}]}",
	  "FAIL: a is suspect. a,b: Lost: 3.\n" },
	{ "{'outcome': 'passed', 'ports': [{'checks': [{'id': 'speed', 'result': 'waived'}]}, {}]}",
	  "PASS: 2 ports are good. Waived: speed.\n" },
	{ "{'reasons': ['Two\\nlines.', 'More.']}", "CANNOT TELL: Two?lines.\n" },
	{ "{}", "CANNOT TELL:\n" },
};

START_TEST(the_line_has_the_result_and_the_ports_at_fault)
{
	ck_assert_str_eq(draw(suite_print_line, parse(lines[_i].report)), lines[_i].line);
}
END_TEST

START_TEST(a_long_line_is_cut_between_names)
{
	json_t *report = parse("{'outcome': 'failed', 'ports': []}");
	const char *line;

	for (int n = 0; n < 500; n++)
		json_array_append_new(json_object_get(report, "ports"),
				      json_pack("{s:s, s:s}", "name", "mlx5_10", "health", "bad"));
	line = draw(suite_print_line, report);
	ck_assert_uint_le(strlen(line), SUITE_LINE_BYTES + 1);
	ck_assert_ptr_nonnull(strstr(line, " mlx5_10, ...\n"));
}
END_TEST

static const struct {
	const char *text;
	size_t times;
} samples[] = {
	{ "_test_outcome{outcome=\"failed\"} 1\n", 1 },
	{ "_test_outcome{outcome=\"passed\"} 0\n", 1 },
	{ "_test_start_time_seconds 1798761600\n", 1 },
	{ "_test_duration_seconds 2.5\n", 1 },
	{ "_port_health{device=\"p1\",port=\"1\",health=\"bad\"} 1\n", 1 },
	{ "_port_health{device=\"p1\",port=\"1\",health=\"good\"} 0\n", 1 },
	{ "_port_health{device=\"gone\",port=\"\",health=\"bad\"} 1\n", 1 },
	{ "_port_check{device=\"p0\",port=\"1\",check=\"link\",result=\"pass\"} 1\n", 1 },
	{ "_loop_check{loop=\"p0,p1\",check=\"delivery\",result=\"fail\"} 1\n", 1 },
	{ "_loop_faults{loop=\"p0,p1\",kind=\"lost\"} 3\n", 1 },
	{ "_loop_faults{loop=\"p1,gone\"", 0 },
	{ "_per_second{loop=\"p0,p1\",op=\"write\",direction=\"both\",size=\"64\"} 1000000000\n",
	  1 },
	{ "percentile=\"p50\"} 2e-06\n", 1 },
	{ "p99", 0 },
	{ "_power_watts{device=\"p1\",port=\"1\",lane=\"1\"} 0.0001\n", 1 },
	{ "celsius", 0 },
	{ "# TYPE loopnic_port_health gauge\n", 1 },
};

START_TEST(each_known_value_has_one_sample_in_base_units)
{
	ck_assert_msg(count(draw(suite_write_prometheus, parse(failed)), samples[_i].text) ==
			      samples[_i].times,
		      "%s", samples[_i].text);
}
END_TEST

START_TEST(users_labels_stay_text_and_clash_with_nothing)
{
	json_t *report = json_pack("{s:s, s:{s:s, s:s, s:s}}", "outcome", "undecided", "labels",
				   "outcome", "\"} 1\n\\", "A-b", "x", "a_b", "y");

	ck_assert_ptr_nonnull(
		strstr(draw(suite_write_prometheus, report),
		       "{outcome=\"undecided\",label_outcome=\"\\\"} 1\\n\\\\\",label_a_b=\"x\","
		       "label_a_b_=\"y\"} 1\n"));
}
END_TEST

UNIT_GROUP(monitoring)
{
	tcase_add_loop_test(tests, the_line_has_the_result_and_the_ports_at_fault, 0,
			    ARRAY_SIZE(lines));
	tcase_add_test(tests, a_long_line_is_cut_between_names);
	tcase_add_loop_test(tests, each_known_value_has_one_sample_in_base_units, 0,
			    ARRAY_SIZE(samples));
	tcase_add_test(tests, users_labels_stay_text_and_clash_with_nothing);
}
