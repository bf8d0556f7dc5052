/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "report/page.h"

#include "unit.h"

/* A burn-in whose first loop is healthy, whose second lost packets, and whose third never ran. */
static const char burn_in[] =
	"{'host': '<x>', 'command': '<x>', 'passed': false, 'reasons': ['<x>'], 'notes': ['<x>'],"
	" 'findings': [{'id': '<x>', 'message': '<x>', 'fix': '<x>'}],"
	" 'loops': ["
	"  {'name': 'good', 'outcome': 'passed', 'a': {'device': '<x>', 'serial': '<x>'}, "
	"'timeline': ["
	"    {'seconds': 0, 'payload_bps': 9e9, 'errors': 0},"
	"    {'seconds': 60, 'payload_bps': 9e9, 'errors': 0}]},"
	"  {'name': 'lossy', 'queues': 1, 'outcome': 'failed', 'faults': {'lost': 3, 'host_drop': "
	"1, "
	"'cable': 0},"
	"   'errors': [{'port': '<x>', 'counter': '<x>', 'class': '<x>', 'count': 3}], 'timeline': "
	"["
	"    {'seconds': 0, 'payload_bps': 9e9, 'errors': 0},"
	"    {'seconds': 60, 'payload_bps': 0, 'errors': 3}]},"
	"  {'name': '<x>', 'passed': false, 'a': null, 'reasons': ['<x>'], 'timeline': []}],"
	" 'results': ["
	"  {'loop': 'good', 'op': '<x>', 'direction': 'both', 'size': 64, 'passed': true,"
	"   'payload_bps': 9e9, 'latency_us': {'p50': 2, 'p99': null}},"
	"  {'loop': 'lossy', 'op': 'read', 'direction': 'both', 'size': 64, 'passed': false,"
	"   'payload_bps': 0, 'latency_us': null}]}";

static const char *page_of(const char *text)
{
	static char page[1 << 16], json[sizeof(burn_in)];
	FILE *out = fmemopen(page, sizeof(page), "w");
	json_t *report;

	text_set(json, text);
	for (char *quote = json; (quote = strchr(quote, '\''));)
		*quote = '"';
	report = json_loads(json, 0, NULL);
	ck_assert_ptr_nonnull(report);
	page_write_test(report, out);
	json_decref(report);
	fclose(out);
	return page;
}

static bool has(const char *text, const char *part)
{
	return strstr(text, part);
}

START_TEST(each_loop_has_its_own_result_and_plots)
{
	const char *page = page_of(burn_in), *lossy = strstr(page, "FAIL</span> Loop lossy");
	const char *good = strstr(page, "PASS</span> Loop good");

	ck_assert(good && lossy && lossy < good);
	ck_assert(has(page, "<td>lost 3, host drop 1</td>"));
	ck_assert(strstr(page, "<td>ok</td>") > good);
	ck_assert(has(lossy, "<td>loop failed</td>") && !has(good, "<td>loop failed</td>"));
	/* From the bottom left, to 3 of 4 at the right. */
	ck_assert(has(lossy, "\"errors\"><polyline points=\"72.0,104.0 1036.0,47.0 \""));
	ck_assert(has(lossy, "<title>mean, 0:01:00: 0 b/s</title>"));
	ck_assert(!has(page, "nan") && !has(page, "inf"));
}
END_TEST

START_TEST(users_text_stays_text_and_nothing_is_fetched)
{
	const char *page = page_of(burn_in);

	ck_assert(!has(page, "<x>") && has(page, "on &#60;x&#62;"));
	ck_assert(!has(page, "src=") && !has(page, "href=") && !has(page, "url("));
}
END_TEST

START_TEST(a_report_with_nothing_in_it_has_not_passed)
{
	ck_assert(has(page_of("{}"), "<title>CANNOT TELL") && !has(page_of("{}"), ">PASS<"));
}
END_TEST

START_TEST(many_ports_show_only_what_needs_attention)
{
	const char *page =
		page_of("{'ports': [{}, {}, {}], 'findings': ["
			"  {'id': 'not-calibrated', 'message': 'no-fix'}, {'id': 'flow-control'},"
			"  {'id': 'not-calibrated', 'fix': 'fixable'}],"
			" 'loops': [{'name': 'good', 'outcome': 'passed'}, {'name': 'unclear'}]}");
	const char *folded = strstr(page, "<details>");

	ck_assert(folded && has(folded, "Loop good"));
	ck_assert(has(page, "Loop unclear") && !has(folded, "Loop unclear"));
	ck_assert(has(page, "flow-control") && has(page, "fixable") && !has(page, "no-fix"));
}
END_TEST

START_TEST(a_chart_needs_two_sizes)
{
	const char *page = page_of(
		text_format("{'loops': [{'name': 'l'}], 'results': ["
			    " {'loop': 'l', 'op': 'write', 'size': 64, 'payload_bps': 1e9},"
			    " {'loop': 'l', 'op': 'write', 'size': %d, 'payload_bps': 1e9}]}",
			    64 << _i)
			.text);

	ck_assert(has(page, "<svg") == _i);
}
END_TEST

UNIT_GROUP(page)
{
	tcase_add_test(tests, each_loop_has_its_own_result_and_plots);
	tcase_add_test(tests, users_text_stays_text_and_nothing_is_fetched);
	tcase_add_test(tests, many_ports_show_only_what_needs_attention);
	tcase_add_loop_test(tests, a_chart_needs_two_sizes, 0, 2);
	tcase_add_test(tests, a_report_with_nothing_in_it_has_not_passed);
}
