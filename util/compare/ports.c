/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The ports that are at fault in a report, and those that it lacks. No I/O. */
#include <string.h>

#include "base/cli.h"
#include "compare/compare.h"

static void add_port(struct comparison *comparison, const json_t *inventory, const char *name,
		     const char *health, struct rig_text reason)
{
	json_array_append_new(json_object_get(comparison->report, "ports"),
			      json_pack("{s:O, s:O, s:o, s:s, s:o}", "host",
					json_object_get(inventory, "host"), "file",
					json_object_get(inventory, "file"), "name",
					text_json(rig_format("%s", name).text), "health", health,
					"reason", text_json(reason.text)));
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

static json_t *inventory_of(const json_t *document, const char *path)
{
	json_t *ports = json_object(), *models = json_object();

	member_foreach(port, document, "ports")
		add_member(ports, member_text(port, "name"));
	/* Earlier releases name their ports in the loops of their results only. */
	if (!json_object_size(ports))
		member_foreach(result, document, "results")
			for (int side = 0; side < 2; side++)
				add_member(ports, rig_group_pair(member_text(result, "loop"), 0, 1)
							  .name[side]);
	add_models(models, document);
	member_foreach(loop, document, "loops")
		add_models(models, loop);
	return json_pack("{s:o, s:o, s:o, s:o}", "host",
			 text_json_or_null(member_text(document, "host")), "file", text_json(path),
			 "ports", ports, "models", models);
}

void comparison_add_ports(struct comparison *comparison, const json_t *document, const char *path,
			  bool is_baseline)
{
	json_t *inventory = inventory_of(document, path);

	json_array_append_new(comparison->inventories, inventory);
	/* With only two ports, the loop's name says as much. */
	if (is_baseline || !report_has_many_ports(document))
		return;
	member_foreach(port, document, "ports") {
		const char *health = member_text(port, "health");

		if (!strcmp(health, "bad") || !strcmp(health, "suspect"))
			add_port(comparison, inventory, member_text(port, "name"), health,
				 rig_format("%s", port_reason(port)));
	}
}

static size_t count_ports(const json_t *inventory)
{
	return json_object_size(json_object_get(inventory, "ports"));
}

/* If most reports with the same cards have more ports, the smallest of those; or NULL. */
static const json_t *usual_inventory(const json_t *inventories, const json_t *own)
{
	const json_t *usual = NULL, *other;
	size_t alike = 0, larger = 0, index;

	json_array_foreach(inventories, index, other) {
		if (!json_equal(json_object_get(own, "models"), json_object_get(other, "models")))
			continue;
		alike++;
		if (count_ports(other) <= count_ports(own))
			continue;
		larger++;
		if (!usual || count_ports(other) < count_ports(usual))
			usual = other;
	}
	return 2 * larger > alike ? usual : NULL;
}

size_t comparison_find_missing_ports(struct comparison *comparison)
{
	bool has_baseline = comparison_has_baseline(comparison->report);
	size_t lacking = 0, index;
	const json_t *own;

	if (*comparison->only_loop.name[0])
		return 0;
	json_array_foreach(comparison->inventories, index, own) {
		const json_t *standard = has_baseline
						 ? json_array_get(comparison->inventories, 0)
						 : usual_inventory(comparison->inventories, own);
		const char *name;
		json_t *unused;

		if (count_ports(standard) <= count_ports(own))
			continue;
		lacking++;
		json_object_foreach(json_object_get(standard, "ports"), name, unused)
			if (!json_object_get(json_object_get(own, "ports"), name))
				add_port(comparison, own, name, "missing",
					 rig_format(
						 "Its report has %zu ports, and %s %zu.",
						 count_ports(own),
						 has_baseline
							 ? "the baseline has"
							 : "most with the same cards have at least",
						 count_ports(standard)));
	}
	return lacking;
}
