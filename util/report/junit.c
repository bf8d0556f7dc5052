/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "report/suite.h"

static void write_case(FILE *out, const struct suite_loop *loop, const struct suite_case *test)
{
	markup_wrap(out, "    <testcase classname=\"", loop_name(loop).text, "\"");
	markup_wrap(out, " name=\"", case_name(test).text, "\"");
	fprintf(out, " time=\"%.3f\">", test->seconds);
	if (*test->failure.text)
		markup_wrap(out, "<failure message=\"", test->failure.text, "\"/>");
	else if (!test->operations)
		fputs("<skipped message=\"the run ended first\"/>", out);
	else
		markup_wrap(out, "<system-out>", units_rate_text(case_payload_rate(test)).text,
			    "</system-out>");
	fputs("</testcase>\n", out);
}

/* The verdict, the error counters and an early end belong to the link as a whole. */
static void write_link(FILE *out, const struct suite *suite)
{
	fputs("    <testcase classname=\"fi_loopnic\" name=\"link\">", out);
	if (suite->reasons.count) {
		markup_wrap(out, "<failure message=\"", suite->reasons.items[0].text, "\">");
		rig_foreach(reason, suite->reasons)
			markup_wrap(out, "", reason->text, "\n");
		fputs("</failure>", out);
	}
	markup_wrap(out, "<system-out>verdict: ", rig_verdict_name(suite->proof.verdict.kind),
		    "</system-out>");
	fputs("</testcase>\n", out);
}

void suite_write_junit(const struct suite *suite, FILE *out)
{
	size_t tests = 1, failures = suite->reasons.count > 0, skipped = 0;

	rig_foreach(loop, suite->loops) {
		rig_foreach(test, loop->cases) {
			tests++;
			failures += *test->failure.text != '\0';
			skipped += !*test->failure.text && !test->operations;
		}
	}
	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
		"  <testsuite name=\"fi_loopnic test\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" "
		"skipped=\"%zu\" time=\"%.3f\">\n",
		tests, failures, skipped, suite->seconds);
	write_link(out, suite);
	rig_foreach(loop, suite->loops)
		rig_foreach(test, loop->cases)
			write_case(out, loop, test);
	fputs("  </testsuite>\n</testsuites>\n", out);
}
