/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "compare/compare.h"

#include "unit.h"
#include "report/report.h"
#include "store/fields.h"

#define FLEET 9

static struct comparison comparison;

static json_t *result_of(const char *loop, int size, double gbps)
{
	return json_pack("{s:s, s:s, s:s, s:i, s:b, s:f, s:{s:f}}", "loop", loop, "op", "write",
			 "direction", "a_to_b", "size", size, "passed", true, "payload_bps",
			 gbps * 1e9, "latency_us", "p50", 2.0);
}

static void add_loop(json_t *report, const char *name, bool passed, double gbps)
{
	json_array_append_new(json_object_get(report, "loops"),
			      json_pack("{s:s, s:b, s:[s]}", "name", name, "passed", passed,
					"reasons", "1 packet was lost."));
	json_array_append_new(json_object_get(report, "results"), result_of(name, 64, 1));
	json_array_append_new(json_object_get(report, "results"), result_of(name, 65536, gbps));
}

static json_t *report_of(const char *host, double gbps)
{
	json_t *report = json_pack("{s:s, s:b, s:[], s:[]}", "host", host, "passed", true, "loops",
				   "results");

	add_loop(report, "nic0,nic1", true, gbps);
	return report;
}

static json_t *result_at(const json_t *report, size_t index)
{
	return json_array_get(json_object_get(report, "results"), index);
}

static bool try_to_add(const json_t *report, bool is_baseline, struct text *error)
{
	if (!comparison.report)
		comparison_begin(&comparison);
	return comparison_add(&comparison, report, "r.json", is_baseline, error);
}

static void end(void)
{
	comparison_free(&comparison);
	comparison = (struct comparison){ 0 };
}

static size_t count_loops_short(void)
{
	size_t count = 0;

	member_foreach(loop, comparison.report, "loops")
		count += member_outcome(loop) == SUITE_FAILED;
	return count;
}

static void add(json_t *report, bool is_baseline)
{
	struct text error;

	ck_assert_msg(try_to_add(report, is_baseline, &error), "%s", error.text);
	json_decref(report);
}

static char *written(void (*write)(const json_t *report, FILE *out))
{
	static char text[1 << 18];
	FILE *out = fmemopen(text, sizeof(text), "w");

	write(comparison.report, out);
	fclose(out);
	return text;
}

static void assert_outcome(double tolerance, enum suite_outcome outcome, size_t loops_short,
			   const char *words)
{
	const char *text;

	comparison.tolerance_percent = tolerance;
	comparison_judge(&comparison);
	text = written(comparison_print);
	ck_assert_msg(strstr(text, words), "%s", text);
	ck_assert(!strstr(text, "FAIL") == (outcome != SUITE_FAILED));
	ck_assert(!strstr(written(comparison_write_page), "FAIL") == (outcome != SUITE_FAILED));
	ck_assert_int_eq(member_outcome(comparison.report), outcome);
	ck_assert_uint_eq(count_loops_short(), loops_short);
	end();
}

START_TEST(a_fleets_slow_loops_are_named_and_no_others)
{
	for (int seed = 0; seed < SEEDS / 10; seed++) {
		bool is_slow[FLEET] = { false };
		json_t *json;

		random_seed(seed);
		for (unsigned int slow = random_below(FLEET / 2 + 1); slow; slow--)
			is_slow[random_below(FLEET)] = true;
		for (int n = 0; n < FLEET; n++)
			add(report_of(text_format("%d", n).text,
				      is_slow[n] ? random_below(80) : 90 + random_below(8)),
			    false);
		comparison.tolerance_percent = 10;
		comparison_judge(&comparison);
		json = comparison.report;
		member_foreach(shortfall, json, "shortfalls") {
			bool *slow = &is_slow[text_to_number(member_text(shortfall, "host"), 0)];

			ck_assert_msg(*slow && member_number(shortfall, "size") == 65536, "seed %d",
				      seed);
			*slow = false;
		}
		ck_assert_msg(!memchr(is_slow, true, sizeof(is_slow)), "seed %d", seed);
		ck_assert(member_is_true(json, "passed") == !count_loops_short());
		end();
	}
}
END_TEST

START_TEST(the_tolerance_is_the_most_that_holds)
{
	add(report_of("golden", 90), true);
	add(report_of("at", 83.7), false);
	add(report_of("under", 83.6), false);
	add(report_of("faster", 200), false);
	assert_outcome(
		7, SUITE_FAILED, 1,
		"\nunder nic0,nic1 (r.json): write a_to_b 64 KiB: rate 83.6 Gb/s against the "
		"baseline's 90 Gb/s, 7.1% short\n");
}
END_TEST

START_TEST(a_latency_falls_short_unless_it_is_not_known)
{
	json_t *report = report_of("node", 90);

	json_object_set_new(json_object_get(result_at(report, 0), "latency_us"), "p50",
			    _i ? json_null() : json_real(4));
	add(report_of("golden", 90), true);
	add(report, false);
	assert_outcome(10, _i ? SUITE_PASSED : SUITE_FAILED, !_i,
		       _i ? "PASS" : "64 B: latency 4 us against the baseline's 2 us, 50.0% short");
}
END_TEST

static const struct {
	int samples, baseline_samples;
	double min, p50;
	const char *words;
} latencies[] = {
	{ 5, 1000, 3.9, 4, "latencies of fewer than 100 samples were not compared.\nPASS" },
	{ 1000, 5, 3.9, 4, "latencies of fewer than 100 samples were not compared.\nPASS" },
	{ 100, 1000, 0.5, 2.5, "\n\nPASS" },
	{ 100, 1000, 2.2, 2.5, "latency 2.5 us against" },
	{ 10000, 1000, 0.5, 2.5, "latency 2.5 us against" },
};

START_TEST(a_latency_falls_short_only_if_its_samples_show_it)
{
	json_t *baseline = report_of("golden", 90), *report = report_of("node", 90);
	bool is_short = !strstr(latencies[_i].words, "PASS");

	json_object_set_new(json_object_get(result_at(baseline, 0), "latency_us"), "samples",
			    json_integer(latencies[_i].baseline_samples));
	json_object_set_new(result_at(report, 0), "latency_us",
			    json_pack("{s:i, s:f, s:f}", "samples", latencies[_i].samples, "min",
				      latencies[_i].min, "p50", latencies[_i].p50));
	add(baseline, true);
	add(report, false);
	assert_outcome(10, is_short ? SUITE_FAILED : SUITE_PASSED, is_short, latencies[_i].words);
}
END_TEST

START_TEST(a_loop_is_held_against_its_namesake_in_the_baseline)
{
	json_t *report = report_of("node", 90), *other = report_of("other", 90);

	add_loop(report, "slow0,slow1", true, 20);
	add_loop(other, "new0,new1", true, 20);
	add(json_incref(report), true);
	add(report, false);
	add(other, false);
	assert_outcome(10, SUITE_FAILED, 1,
		       "other new0,new1 (r.json): write a_to_b 64 KiB: rate 20 Gb/s against the "
		       "baseline's 55 Gb/s");
}
END_TEST

START_TEST(failed_loops_fall_short_and_set_no_standard)
{
	json_t *report = report_of("mixed", 90);

	json_object_set_new(report, "passed", json_false());
	for (int n = 0; n < 3; n++)
		add_loop(report, text_format("bad%d", n).text, false, 10);
	add(report, false);
	add(report_of("slow", 10), false);
	add(report_of("fine", 90), false);
	assert_outcome(10, SUITE_FAILED, 4,
		       "mixed bad2 (r.json): its test did not pass: 1 packet was lost.\n");
}
END_TEST

START_TEST(an_interrupted_or_empty_report_never_holds)
{
	static const char *const words[] = { "did not pass", "did not pass", "has no results" };
	json_t *report = report_of("node", 90);

	json_object_set_new(report, "passed", json_boolean(_i == 2));
	if (_i) {
		json_array_clear(json_object_get(report, "loops"));
		json_array_clear(json_object_get(report, "results"));
	}
	add(report, false);
	add(report_of("other", 90), false);
	assert_outcome(100, SUITE_FAILED, _i > 0, words[_i]);
}
END_TEST

START_TEST(missing_cases_are_said_and_none_in_common_is_no_pass)
{
	json_t *report = report_of("node", 90);

	for (int n = 0; n <= _i % 2; n++)
		json_object_set_new(result_at(report, n), "op", json_string("read"));
	add(report_of("golden", 90), _i < 2);
	add(report, false);
	if (_i >= 2)
		add(report_of("third", 90), false);
	assert_outcome(10, _i % 2 ? SUITE_UNDECIDED : SUITE_PASSED, 0,
		       _i % 2 ? "cannot tell  node (r.json): nic0,nic1: it was not compared"
			      : "node nic0,nic1 (r.json) lacks 1 case");
}
END_TEST

START_TEST(unlike_queues_are_noted)
{
	json_t *report = report_of("node", 90);

	json_object_set_new(result_at(report, 0), "queues", json_integer(8));
	add(report_of("golden", 90), true);
	add(report, false);
	assert_outcome(10, SUITE_PASSED, 0, "differ in the queues of 1 case.");
}
END_TEST

static json_t *checked_report_of(const char *host, double gbps)
{
	json_t *report = report_of(host, gbps);

	json_object_set_new(result_at(report, 1), "timed_with_checking", json_true());
	return report;
}

START_TEST(a_rate_with_checking_is_never_set_against_one_without)
{
	add(_i ? checked_report_of("golden", 40) : report_of("golden", 90), true);
	add(_i ? report_of("node", 45) : checked_report_of("node", 40), false);
	assert_outcome(10, SUITE_UNDECIDED, 0,
		       "node (r.json): nic0,nic1: it was not compared in 1 case: it and the "
		       "baseline differ in checking");
}
END_TEST

START_TEST(the_median_is_of_the_rates_that_were_timed_as_most_were)
{
	add(report_of("old", 90), false);
	add(report_of("older", 90), false);
	add(checked_report_of("new", 40), false);
	add(checked_report_of("newer", 44), false);
	add(checked_report_of("slow", 30), false);
	assert_outcome(10, SUITE_FAILED, 1, "rate 30 Gb/s against the median's 40 Gb/s");
}
END_TEST

/* A host is its board's letter and its number of loops. A star marks the baseline. */
static const struct {
	const char *hosts, *words;
} fleets[] = {
	{ "*a2 a1", "port: a1 nic3 is missing. Its report has 2 ports, and the baseline has "
		    "4.\nFAIL: 1 report lacks ports." },
	{ "*a1 a2", "PASS" },
	{ "a3 a2 a1", "port: a1 nic3 is missing. Its report has 2 ports, and most with the same "
		      "cards have at least 4.\nFAIL: 1 report" },
	{ "a2 a1 a1", "PASS" },
	{ "a2 a2 b1", "PASS" },
	{ "b1 b1 b1 a2 a2 a1", "port: a1 nic2 is missing" },
};

START_TEST(a_host_with_fewer_ports_fails_and_they_are_named)
{
	struct text hosts = text_format("%s", fleets[_i].hosts);

	for (char *rest = hosts.text; rest;) {
		const char *word = strsep(&rest, " "), *host = word + (*word == '*');
		json_t *report = report_of(host, 90);

		for (int n = 1; n < host[1] - '0'; n++)
			add_loop(report, text_format("nic%d,nic%d", 2 * n, 2 * n + 1).text, true,
				 90);
		json_object_set_new(json_array_get(json_object_get(report, "loops"), 0), "a",
				    json_pack("{s:s#}", "board", host, 1));
		add(report, *word == '*');
	}
	assert_outcome(10, strcmp(fleets[_i].words, "PASS") ? SUITE_FAILED : SUITE_PASSED, 0,
		       fleets[_i].words);
}
END_TEST

START_TEST(a_report_of_the_first_release_opens_and_is_named_by_its_file)
{
	struct text error;
	json_t *report = fields_load(UNIT_DATA "/released/test-1.json", REPORT_MAX_SIZE, &error);
	json_t *last = result_at(report, 7);

	ck_assert_ptr_nonnull(last);
	add(json_incref(report), true);
	ck_assert_uint_eq(json_array_size(comparison.baseline_loops), 2);
	ck_assert_uint_eq(json_array_size(comparison.cases), 4);
	json_object_set_new(last, "payload_bps", json_real(member_number(last, "payload_bps") / 2));
	add(report, false);
	assert_outcome(0, SUITE_FAILED, 1, "\nr.json rxe2,rxe3: read a_to_b 64 KiB: rate ");
}
END_TEST

START_TEST(a_report_of_release_0_2_opens_and_is_named_by_its_host)
{
	struct text error;
	json_t *report = fields_load(UNIT_DATA "/released/test-0.2.json", REPORT_MAX_SIZE, &error);
	json_t *first = result_at(report, 0);

	ck_assert_ptr_nonnull(first);
	add(json_incref(report), true);
	ck_assert_uint_eq(json_array_size(comparison.cases), 9);
	json_object_set_new(first, "payload_bps",
			    json_real(member_number(first, "payload_bps") / 2));
	add(report, false);
	assert_outcome(0, SUITE_FAILED, 1, "\nloopnic-vm rxe0,rxe1");
}
END_TEST

static const struct {
	const char *key, *value, *error;
} damages[] = {
	{ "payload_bps", "\"fast\"", "results[1]: \"payload_bps\" must be a number in range" },
	{ "payload_bps", "-1", "results[1]: \"payload_bps\" must be a number in range" },
	{ "payload_bps", "null", "results[1]: \"payload_bps\" must be present" },
	{ "latency_us", "3", "results[1]: latency_us: it is not an object" },
	{ "size", "0", "results[1]: \"size\" must be 1 or more" },
	{ "size", "64.5", "results[1]: \"size\" must be a whole number in range" },
	{ "size", "64.0", "results[1]: loop nic0,nic1 has the case write a_to_b 64 B twice" },
	{ "size", "64", "results[1]: loop nic0,nic1 has the case write a_to_b 64 B twice" },
};

START_TEST(a_damaged_report_is_refused_whole_with_the_place)
{
	json_t *report = report_of("node", 90);
	struct text error;

	json_object_set_new(result_at(report, 1), damages[_i].key,
			    json_loads(damages[_i].value, JSON_DECODE_ANY, NULL));
	ck_assert(!try_to_add(report, false, &error));
	ck_assert_str_eq(error.text, damages[_i].error);
	ck_assert(!json_array_size(comparison.cases) && !json_array_size(comparison.loops));
	json_decref(report);
	end();
}
END_TEST

START_TEST(too_many_cases_are_refused)
{
	json_t *report = report_of("node", 90);
	struct text error;

	for (int size = 1; size < COMPARISON_MAX_CASES; size++)
		json_array_append_new(json_object_get(report, "results"),
				      result_of("nic0,nic1", 100 + size, 1));
	ck_assert(!try_to_add(report, false, &error));
	ck_assert_ptr_nonnull(strstr(error.text, "limit of 1024"));
	json_decref(report);
	end();
}
END_TEST

START_TEST(names_stay_text_on_the_page_and_the_terminal)
{
	json_t *report = report_of("<script>\033[2J", 10);

	add_loop(report, "\"><img>", false, 10);
	json_object_set_new(result_at(report, 0), "op", json_string("<u>"));
	add(report, false);
	add(report_of("fine", 90), false);
	comparison_add_unread(&comparison, "<q>.json", text_format("near '<s>'"));
	comparison_judge(&comparison);
	ck_assert_ptr_null(strchr(written(comparison_print), '\033'));
	ck_assert_ptr_nonnull(strstr(written(comparison_write_page), "&#60;script&#62;?[2J"));
	for (const char *const *tag =
		     (const char *[]){ "<script", "<img", "<u>", "<q>", "<s>", NULL };
	     *tag; tag++)
		ck_assert_ptr_null(strstr(written(comparison_write_page), *tag));
	end();
}
END_TEST

static void set_outcome(json_t *object, enum suite_outcome outcome, const char *reason)
{
	compared_set_outcome(object, outcome);
	json_object_set_new(object, "reasons", json_pack("[s]", reason));
}

static json_t *part_at(const json_t *report, const char *list, size_t index)
{
	return json_array_get(json_object_get(report, list), index);
}

/* All pairs of so many good ports. */
static json_t *switch_report_of(const char *host, int ports)
{
	json_t *report = json_pack("{s:s, s:b, s:s, s:[], s:[], s:[]}", "host", host, "passed",
				   true, "outcome", "passed", "ports", "loops", "results");

	for (int a = 0; a < ports; a++) {
		json_array_append_new(json_object_get(report, "ports"),
				      json_pack("{s:o, s:s}", "name", json_sprintf("nic%d", a),
						"health", "good"));
		for (int b = a + 1; b < ports; b++)
			add_loop(report, text_format("nic%d,nic%d", a, b).text, true, 90);
	}
	return report;
}

static size_t count_in(const char *text, const char *words)
{
	size_t count = 0;

	for (; (text = strstr(text, words)); text++)
		count++;
	return count;
}

START_TEST(the_hosts_come_first_and_the_worst_of_them_first)
{
	json_t *busy = report_of("busy", 90);
	const char *page;

	set_outcome(busy, SUITE_UNDECIDED, "Another process used nic0.");
	add(report_of("fine", 90), false);
	add(busy, false);
	add(report_of("slow", 45), false);
	comparison.tolerance_percent = 10;
	ck_assert_int_eq(comparison_judge(&comparison), SUITE_FAILED);
	ck_assert_str_eq(
		strtok(written(comparison_print), "\n"),
		"drain        slow (r.json): nic0,nic1: write a_to_b 64 KiB: rate 45 Gb/s against "
		"the median's 90 Gb/s, 50.0% short");
	ck_assert_str_eq(
		strtok(NULL, "\n"),
		"cannot tell  busy (r.json): its test could not tell: Another process used nic0.");
	ck_assert_str_eq(strtok(NULL, "\n"),
			 "pass         fine (r.json): 1 loop passed, within the tolerance.");
	page = strstr(written(comparison_write_page), "<h2>");
	ck_assert_ptr_eq(page, strstr(page, "<h2>Hosts"));
	for (const char *const *words = (const char *[]){ ">drain<", "slow", ">cannot tell<",
							  "busy", ">pass<", "fine", "<h2>", NULL };
	     *words; words++)
		ck_assert_ptr_nonnull(page = strstr(page, *words));
	end();
}
END_TEST

/* The port either sat out, or failed with each of its seven partners. */
START_TEST(a_dead_port_is_said_once_and_spares_the_other_loops)
{
	static const char reason[] = "It has no link.";
	json_t *report = switch_report_of("node", 8);

	set_outcome(report, SUITE_FAILED, reason);
	set_outcome(part_at(report, "ports", 0), SUITE_FAILED, reason);
	json_object_set_new(part_at(report, "ports", 0), "health", json_string("bad"));
	for (size_t i = 0; _i && i < 7; i++)
		set_outcome(part_at(report, "loops", i), SUITE_FAILED, reason);
	add(report, false);
	comparison_judge(&comparison);
	ck_assert_uint_eq(count_loops_short(), _i ? 7 : 0);
	ck_assert_str_eq(member_text(part_at(comparison.report, "hosts", 0), "port"), "nic0");
	ck_assert_uint_eq(count_in(written(comparison_print), reason), 1);
	ck_assert_uint_eq(count_in(written(comparison_write_page), reason), 1);
	ck_assert_ptr_nonnull(strstr(written(comparison_print),
				     "drain        node (r.json): nic0 is bad. It has no link.\n"));
	end();
}
END_TEST

START_TEST(a_vanished_device_is_the_hosts_reason)
{
	add(switch_report_of("one", 4), false);
	add(switch_report_of("two", 4), false);
	add(switch_report_of("node", 3), false);
	assert_outcome(10, SUITE_FAILED, 0, "drain        node (r.json): nic3 is missing.");
}
END_TEST

/* Its rate is low, a loop is in doubt as well, or nothing was run at all. */
START_TEST(a_test_that_could_not_tell_drains_no_host)
{
	json_t *report = _i < 2 ? report_of("busy", 10) : switch_report_of("busy", 0);

	set_outcome(report, SUITE_UNDECIDED, "Another process used nic0.");
	if (_i == 1)
		set_outcome(part_at(report, "loops", 0), SUITE_UNDECIDED,
			    "Another process used nic0.");
	add(report_of("golden", 90), true);
	add(report, false);
	assert_outcome(10, SUITE_UNDECIDED, 0, "could not tell: Another process used nic0.");
}
END_TEST

UNIT_GROUP(comparison)
{
	tcase_add_test(tests, the_hosts_come_first_and_the_worst_of_them_first);
	tcase_add_loop_test(tests, a_dead_port_is_said_once_and_spares_the_other_loops, 0, 2);
	tcase_add_test(tests, a_vanished_device_is_the_hosts_reason);
	tcase_add_loop_test(tests, a_test_that_could_not_tell_drains_no_host, 0, 3);
	tcase_add_test(tests, a_fleets_slow_loops_are_named_and_no_others);
	tcase_add_test(tests, the_tolerance_is_the_most_that_holds);
	tcase_add_loop_test(tests, a_latency_falls_short_unless_it_is_not_known, 0, 2);
	tcase_add_loop_test(tests, a_latency_falls_short_only_if_its_samples_show_it, 0,
			    ARRAY_SIZE(latencies));
	tcase_add_test(tests, a_loop_is_held_against_its_namesake_in_the_baseline);
	tcase_add_test(tests, failed_loops_fall_short_and_set_no_standard);
	tcase_add_loop_test(tests, an_interrupted_or_empty_report_never_holds, 0, 3);
	tcase_add_loop_test(tests, missing_cases_are_said_and_none_in_common_is_no_pass, 0, 4);
	tcase_add_test(tests, unlike_queues_are_noted);
	tcase_add_loop_test(tests, a_rate_with_checking_is_never_set_against_one_without, 0, 2);
	tcase_add_test(tests, the_median_is_of_the_rates_that_were_timed_as_most_were);
	tcase_add_loop_test(tests, a_host_with_fewer_ports_fails_and_they_are_named, 0,
			    ARRAY_SIZE(fleets));
	tcase_add_test(tests, a_report_of_the_first_release_opens_and_is_named_by_its_file);
	tcase_add_test(tests, a_report_of_release_0_2_opens_and_is_named_by_its_host);
	tcase_add_loop_test(tests, a_damaged_report_is_refused_whole_with_the_place, 0,
			    ARRAY_SIZE(damages));
	tcase_add_test(tests, too_many_cases_are_refused);
	tcase_add_test(tests, names_stay_text_on_the_page_and_the_terminal);
}
