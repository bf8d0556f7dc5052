/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <string.h>

#include "base/cli.h"
#include "compare/compare.h"

const char *comparison_standard(const json_t *report)
{
	return comparison_has_baseline(report) ? "baseline" : "median";
}

const char *comparison_others(const json_t *report)
{
	return comparison_has_baseline(report) ? "the baseline" : "the others";
}

const enum suite_outcome worst_first[SUITE_OUTCOMES] = { SUITE_FAILED, SUITE_UNDECIDED,
							 SUITE_PASSED };

const char *host_outcome_word(enum suite_outcome outcome)
{
	static const char *const words[SUITE_OUTCOMES] = {
		[SUITE_FAILED] = "drain", [SUITE_UNDECIDED] = "cannot tell", [SUITE_PASSED] = "pass"
	};

	return words[outcome];
}

/* The end of a long path tells more than its start. */
static struct text short_path(const char *path)
{
	const size_t most = 100, length = strlen(path);

	return length > most ? text_format("...%s", path + length - most) : text_format("%s", path);
}

struct text compared_loop_text(const json_t *loop)
{
	const char *host = member_text(loop, "host");
	struct text path = short_path(member_text(loop, "file"));
	struct text text = *host ? text_format("%s", host) : path;

	if (*member_text(loop, "loop"))
		text_join(&text, " ", member_text(loop, "loop"));
	if (*labels_text(loop).text)
		text_join(&text, " ", labels_text(loop).text);
	if (*host)
		text_join(&text, " ", text_format("(%s)", path.text).text);
	text_clean(text.text);
	return text;
}

struct text metric_text(double value, enum metric metric)
{
	return metric == METRIC_RATE ? units_rate_text(value) : units_time_text(value / 1e6);
}

struct text compared_value_text(const json_t *object, const char *key, enum metric metric)
{
	return member_is_number(object, key) ? metric_text(member_number(object, key), metric)
					     : (struct text){ "" };
}

struct libscols_table *comparison_cases_table(const json_t *report)
{
	struct libscols_table *table =
		table_new((const char *[]){ "CASE", ">LOOPS", ">SHORT", ">RATE", ">LEAST", ">MOST",
					    ">P50", ">LEAST", ">MOST", NULL });

	member_foreach(compared, report, "cases") {
		const json_t *rate = json_object_get(compared, metric_keys[METRIC_RATE]);
		const json_t *latency = json_object_get(compared, metric_keys[METRIC_LATENCY]);

		table_add(table, member_number(compared, "loops_short") > 0,
			  (const char *[]){
				  result_case_text(compared).text,
				  member_number_text(compared, "loops", "%.0f").text,
				  member_number_text(compared, "loops_short", "%.0f").text,
				  member_rate_text(rate, "reference").text,
				  member_rate_text(rate, "least").text,
				  member_rate_text(rate, "most").text,
				  member_microseconds_text(latency, "reference").text,
				  member_microseconds_text(latency, "least").text,
				  member_microseconds_text(latency, "most").text,
			  });
	}
	return table;
}

struct text compared_port_text(const json_t *report, const json_t *port)
{
	struct text text = text_format(
		"%s %s is %s.", member_text(port, *member_text(port, "host") ? "host" : "file"),
		member_text(port, "name"), member_text(port, "health"));

	if (strcmp(member_text(compared_host(report, port), "port"), member_text(port, "name")) !=
	    0)
		text_join(&text, " ", member_text(port, "reason"));
	return text;
}
