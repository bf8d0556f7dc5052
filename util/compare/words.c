/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <string.h>

#include "base/cli.h"
#include "compare/compare.h"

const char *const compared_case_headings[COMPARED_CASE_COLUMNS + 1] = {
	"CASE", ">LOOPS", ">SHORT", ">RATE", ">LEAST", ">MOST", ">P50", ">LEAST", ">MOST",
};

const char *comparison_standard(const json_t *report)
{
	return comparison_has_baseline(report) ? "baseline" : "median";
}

/* The end of a long path tells more than its start. */
static struct rig_text short_path(const char *path)
{
	const size_t most = 100, length = strlen(path);

	return length > most ? rig_format("...%s", path + length - most) : rig_format("%s", path);
}

struct rig_text compared_loop_text(const json_t *loop)
{
	const char *host = member_text(loop, "host");
	struct rig_text path = short_path(member_text(loop, "file"));
	struct rig_text text = *host ? rig_format("%.100s", host) : path;

	if (*member_text(loop, "loop"))
		rig_join(&text, " ", member_text(loop, "loop"));
	if (*host)
		rig_join(&text, " ", rig_format("(%.110s)", path.text).text);
	text_clean(text.text);
	return text;
}

struct rig_text compared_value_text(const json_t *object, const char *key, enum metric metric)
{
	return metric == METRIC_RATE ? member_rate_text(object, key)
				     : member_microseconds_text(object, key);
}

void compared_case_cells(const json_t *compared, struct rig_text cells[COMPARED_CASE_COLUMNS])
{
	*cells++ = result_case_text(compared);
	*cells++ = member_number_text(compared, "loops", "%.0f");
	*cells++ = member_number_text(compared, "loops_short", "%.0f");
	for (enum metric metric = 0; metric < METRICS; metric++) {
		const json_t *spread = json_object_get(compared, metric_keys[metric]);

		*cells++ = compared_value_text(spread, "reference", metric);
		*cells++ = compared_value_text(spread, "least", metric);
		*cells++ = compared_value_text(spread, "most", metric);
	}
}
