/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "base/cli.h"
#include "report/suite.h"
#include "report/table.h"

const char *const result_headings[RESULT_COLUMNS + 1] = {
	"OP", "DIRECTION", ">SIZE", ">PAYLOAD", ">WIRE", ">MSG/S", ">P50", ">P99", ">MAX", "RESULT",
};

void result_cells(const struct suite_case *test, struct rig_text cells[RESULT_COLUMNS])
{
	static const double percentiles[] = { 50, 99, 100 };
	struct rig_text none = { "-" };

	*cells++ = rig_format("%s", operation_names[test->operation]);
	*cells++ = rig_format("%s", direction_names[test->direction]);
	*cells++ = units_size_text(test->size);
	*cells++ = units_rate_text(case_payload_rate(test));
	*cells++ = case_wire_rate(test) < 0 ? none : units_rate_text(case_wire_rate(test));
	*cells++ = rig_format("%.0f", (double)test->operations / test->seconds);
	for (size_t i = 0; i < ARRAY_SIZE(percentiles); i++)
		*cells++ = test->latency.count ? units_time_text(case_latency(test, percentiles[i]))
					       : none;
	*cells = rig_format("%s", *test->failure.text ? "FAIL" : "ok");
}

const char *suite_outcome_word(const struct suite *suite)
{
	return suite->outcome == SUITE_PASSED ? "PASS" : "FAIL";
}

void suite_each_reason(const struct suite *suite, void (*visit)(const char *reason, void *context),
		       void *context)
{
	rig_foreach(reason, suite->reasons)
		visit(reason->text, context);
	rig_foreach(loop, suite->loops)
		rig_foreach(test, loop->cases)
			if (*test->failure.text)
				visit(rig_format("%.80s: %.60s: %.160s.", loop_name(loop).text,
						 case_name(test).text, test->failure.text)
					      .text,
				      context);
}

struct rig_text suite_error_rate_text(const struct suite *suite)
{
	return rig_format("below %.1e at 95%% confidence, from %.2e payload bits in %.0f s",
			  suite->error_rate_bound, suite->bits, suite->seconds);
}

static void print_loop(const struct rig *rig, const struct suite_loop *loop, FILE *out)
{
	struct libscols_table *table = table_new(result_headings);

	fprintf(out, "a = %s %s, b = %s %s\n", rig_port_text(rig, loop->path.port[0]).text,
		rig_ip_text(&loop->path.addr[0]->ip).text,
		rig_port_text(rig, loop->path.port[1]).text,
		rig_ip_text(&loop->path.addr[1]->ip).text);
	rig_foreach(test, loop->cases) {
		struct rig_text cells[RESULT_COLUMNS];
		const char *texts[RESULT_COLUMNS];

		if (!test->operations)
			continue;
		result_cells(test, cells);
		for (size_t i = 0; i < RESULT_COLUMNS; i++)
			texts[i] = cells[i].text;
		table_add(table, texts);
	}
	table_print(table, out);
	fputc('\n', out);
}

static void print_reason(const char *reason, void *out)
{
	fprintf(out, "  %s\n", reason);
}

void suite_print(const struct suite *suite, FILE *out)
{
	if (suite->proof.ledger) {
		rig_foreach(loop, suite->loops)
			print_loop(suite->rig, loop, out);
		proof_print(&suite->proof, out);
	}
	if (suite->options.duration > 0 && suite->error_rate_bound > 0)
		fprintf(out, "bit error rate: %s\n", suite_error_rate_text(suite).text);
	fprintf(out, "%s\n",
		cli_paint(out, suite->outcome == SUITE_PASSED ? CLI_GREEN : CLI_RED,
			  suite_outcome_word(suite))
			.text);
	suite_each_reason(suite, print_reason, out);
}
