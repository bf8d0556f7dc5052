/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The ports that are at fault in a report, and those that it lacks. No I/O. */
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"
#include "compare/compare.h"

static struct text port_sentence(const char *name, const char *health, const char *reason)
{
	struct text text = text_format("%s is %s.", name, health);

	if (*reason)
		text_join(&text, " ", reason);
	return text;
}

static void add_port(struct comparison *comparison, size_t host_index, const char *name,
		     const char *health, const char *reason)
{
	const json_t *host = json_array_get(comparison->hosts, host_index);

	/* clang-format off */
	json_array_append_new(json_object_get(comparison->report, "ports"),
			      json_pack("{s:O, s:I, s:O, s:o, s:s, s:o}",
					"host", json_object_get(host, "host"),
					"host_index", (json_int_t)host_index,
					"file", json_object_get(host, "file"),
					"name", text_json(text_format("%s", name).text),
					"health", health,
					"reason", text_json(text_format("%s", reason).text)));
	/* clang-format on */
}

static void add_member(json_t *set, const char *name)
{
	if (*name)
		json_object_set_new(set, name, json_true());
}

/* A card's model is its board, or else its driver. */
static void add_models(json_t *models, const json_t *loop)
{
	for (int side = 0; side < 2; side++) {
		const json_t *port = json_object_get(loop, side ? "b" : "a");

		add_member(models,
			   member_text(port, *member_text(port, "board") ? "board" : "driver"));
	}
}

/* The same text for the same set. */
static json_t *set_text(const json_t *set)
{
	char *text = cli_need(json_dumps(set, JSON_SORT_KEYS));
	json_t *string = json_string(text);

	free(text);
	return string;
}

static json_t *inventory_of(const json_t *document, size_t host_index)
{
	json_t *ports = json_object(), *models = json_object(), *inventory;

	member_foreach(port, document, "ports")
		add_member(ports, member_text(port, "name"));
	/* Earlier releases name their ports in the loops of their results only. */
	if (!json_object_size(ports))
		member_foreach(result, document, "results")
			for (int side = 0; side < 2; side++)
				add_member(
					ports,
					group_pair(member_text(result, "loop"), 0, 1).name[side]);
	add_models(models, document);
	member_foreach(loop, document, "loops")
		add_models(models, loop);
	inventory = json_pack("{s:I, s:o, s:o}", "host_index", (json_int_t)host_index, "ports",
			      ports, "cards", set_text(models));
	json_decref(models);
	return inventory;
}

static bool is_chosen(const struct comparison *comparison, const char *port)
{
	const struct loop_names *only = &comparison->only_loop;

	return !*only->name[0] || !strcmp(port, only->name[0]) || !strcmp(port, only->name[1]);
}

static void explain_loops(const json_t *loops_by_name, const json_t *bad_ports)
{
	const char *name;
	json_t *loop;

	json_object_foreach((json_t *)loops_by_name, name, loop) {
		struct loop_names ends = group_pair(name, 0, 1);

		for (int side = 0; side < 2 && member_outcome(loop) == SUITE_FAILED; side++)
			if (json_object_get(bad_ports, ends.name[side]))
				json_object_set_new(loop, "bad_port", text_json(ends.name[side]));
	}
}

/* Whether the port has that health. With only two ports the loop's reason says more, unless a
 * port's own check failed. */
static bool is_named_as(const json_t *document, const json_t *port, const char *health)
{
	if (strcmp(member_text(port, "health"), health) != 0)
		return false;
	if (!strcmp(health, "unknown"))
		return report_has_many_ports(document) && *member_text(port, "outcome") &&
		       member_outcome(port) == SUITE_UNDECIDED;
	return report_has_many_ports(document) || member_outcome(port) == SUITE_FAILED;
}

void comparison_add_ports(struct comparison *comparison, const json_t *document, json_t *host,
			  const json_t *loops_by_name)
{
	static const char *const healths[] = { "bad", "suspect", "unknown" };
	size_t host_index = json_array_size(comparison->hosts) - (host != NULL);
	json_t *bad_ports = json_object();

	json_array_append_new(comparison->inventories, inventory_of(document, host_index));
	for (size_t i = 0; host && i < ARRAY_SIZE(healths); i++) {
		bool is_fault = strcmp(healths[i], "unknown") != 0;

		member_foreach(port, document, "ports") {
			const char *name = member_text(port, "name");

			if (!is_named_as(document, port, healths[i]) ||
			    !is_chosen(comparison, name))
				continue;
			host_conclude(host, is_fault ? SUITE_FAILED : SUITE_UNDECIDED, name,
				      port_sentence(name, healths[i], port_reason(port)));
			if (is_fault)
				add_port(comparison, host_index, name, healths[i],
					 port_reason(port));
			if (!strcmp(healths[i], "bad"))
				add_member(bad_ports, name);
		}
	}
	explain_loops(loops_by_name, bad_ports);
	json_decref(bad_ports);
}

static size_t count_ports(const json_t *inventory)
{
	return json_object_size(json_object_get(inventory, "ports"));
}

static int by_cards_and_ports(const void *left, const void *right)
{
	const json_t *a = *(const json_t *const *)left, *b = *(const json_t *const *)right;

	return strcmp(member_text(a, "cards"), member_text(b, "cards"))
		       ?: (int)count_ports(a) - (int)count_ports(b)
		       ?: (int)(member_number(a, "host_index") - member_number(b, "host_index"));
}

/*
 * Gives each inventory the "usual" one: the lower median of those with the same cards. It has more
 * ports exactly if more than half of them have more.
 */
static void find_usual(const json_t *inventories)
{
	size_t count = json_array_size(inventories), end;
	json_t **sorted = cli_need(calloc(count + 1, sizeof(json_t *)));

	for (size_t i = 0; i < count; i++)
		sorted[i] = json_array_get(inventories, i);
	qsort(sorted, count, sizeof(json_t *), by_cards_and_ports);
	for (size_t first = 0; first < count; first = end) {
		const char *cards = member_text(sorted[first], "cards");

		for (end = first; end < count && !strcmp(member_text(sorted[end], "cards"), cards);)
			end++;
		for (size_t i = first; i < end; i++)
			json_object_set(sorted[i], "usual",
					json_object_get(sorted[(first + end - 1) / 2], "ports"));
	}
	free(sorted);
}

static void add_missing_ports(struct comparison *comparison, const json_t *own, json_t *usual)
{
	size_t host_index = (size_t)member_number(own, "host_index");
	struct text reason = text_format("Its report has %zu ports, and %s %zu.", count_ports(own),
					 comparison_has_baseline(comparison->report)
						 ? "the baseline has"
						 : "most with the same cards have at least",
					 json_object_size(usual));
	const char *name;
	json_t *unused;

	json_object_foreach(usual, name, unused) {
		if (json_object_get(json_object_get(own, "ports"), name))
			continue;
		add_port(comparison, host_index, name, "missing", reason.text);
		host_conclude(json_array_get(comparison->hosts, host_index), SUITE_FAILED, name,
			      port_sentence(name, "missing", reason.text));
	}
}

size_t comparison_find_missing_ports(struct comparison *comparison)
{
	const json_t *baseline = json_array_get(comparison->inventories, 0), *own;
	size_t lacking = 0, index;

	if (*comparison->only_loop.name[0])
		return 0;
	find_usual(comparison->inventories);
	json_array_foreach(comparison->inventories, index, own) {
		json_t *usual = comparison_has_baseline(comparison->report)
					? json_object_get(baseline, "ports")
					: json_object_get(own, "usual");
		const json_t *host = compared_host(comparison->report, own);

		/* A test that ended before it chose its ports has not shown that any is gone. */
		if (json_object_size(usual) <= count_ports(own) ||
		    (!count_ports(own) && member_outcome(host) != SUITE_FAILED))
			continue;
		lacking++;
		add_missing_ports(comparison, own, usual);
	}
	return lacking;
}
