/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each report's host, with its outcome and one reason. No I/O. */
#include "compare/compare.h"

#include "base/cli.h"

json_t *comparison_add_host(struct comparison *comparison, const char *name, const char *path,
			    json_t *labels)
{
	json_t *host = json_pack("{s:o, s:o, s:O?, s:b, s:n, s:n, s:n}", "host",
				 text_json_or_null(name), "file", text_json(path), "labels", labels,
				 "passed", false, "outcome", "port", "reason");

	json_array_append_new(comparison->hosts, host);
	return host;
}

void compared_set_outcome(json_t *object, enum suite_outcome outcome)
{
	json_object_set_new(object, "passed", json_boolean(outcome == SUITE_PASSED));
	json_object_set_new(object, "outcome", json_string(suite_outcome_names[outcome]));
}

void host_conclude(json_t *host, enum suite_outcome outcome, const char *port, struct text reason)
{
	if (*member_text(host, "outcome") &&
	    suite_worse(member_outcome(host), outcome) == member_outcome(host))
		return;
	compared_set_outcome(host, outcome);
	json_object_set_new(host, "port", text_json_or_null(port));
	json_object_set_new(host, "reason", text_json(reason.text));
}

void host_conclude_by_loop(json_t *host, const json_t *loop, enum suite_outcome outcome,
			   const char *reason)
{
	struct text text = text_format("%s", member_text(loop, "loop"));

	text_join(&text, ": ", reason);
	host_conclude(host, outcome, "", text);
}

void comparison_add_unread(struct comparison *comparison, const char *path, struct text reason)
{
	json_array_append_new(
		json_object_get(comparison->report, "unread"),
		json_pack("{s:o, s:o}", "file", text_json(path), "reason", text_json(reason.text)));
	host_conclude(comparison_add_host(comparison, "", path, NULL), SUITE_UNDECIDED, "",
		      text_format("Its report cannot be read: %s.", reason.text));
}
