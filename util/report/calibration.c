/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "report/report.h"

#include "base/cli.h"

static const char *const step_names[CONTROL_STEPS] = { "idle", "own_loop", "far_loop", "out",
						       "in" };
static const char *const class_names[] = { "sent", "received", "activity", "inside" };

static const char *class_of(const struct measured_counter *measured)
{
	static const char *const names[] = {
		[FOLLOWS_SENT] = "sent",	 [FOLLOWS_RECEIVED] = "received",
		[FOLLOWS_ALL_SENT] = "activity", [FOLLOWS_ALL_RECEIVED] = "activity",
		[FOLLOWS_LOOP] = "inside",
	};

	return names[measured->follows];
}

static const char *unit_of(const struct measured_counter *measured)
{
	if (measured->counter.unit == UNIT_PACKETS)
		return "packets";
	return measured->counter.unit == 1 ? "bytes" : "words";
}

/* NULL if it never moved. */
static json_t *measured_json(const struct measured_counter *measured)
{
	json_t *rises = json_object();
	bool moved = false;

	for (int step = 0; step < CONTROL_STEPS; step++) {
		json_object_set_new(rises, step_names[step],
				    json_integer((json_int_t)measured->rise[step]));
		moved |= measured->rise[step] > 0;
	}
	if (!moved) {
		json_decref(rises);
		return NULL;
	}
	return json_pack("{s:o, s:s, s:s?, s:s?, s:o}", "name", text_json(measured->counter.name),
			 "source", counter_source_names[measured->counter.source], "class",
			 class_of(measured), "unit", measured->follows ? unit_of(measured) : NULL,
			 "rise", rises);
}

static json_t *port_json(const struct snapshot *snap, const struct calibrated_port *result)
{
	json_t *port = report_port(snap, result->port), *counters = json_array(),
	       *still = json_array(), *ms = json_object();

	for (size_t i = 0; i < ARRAY_SIZE(class_names); i++)
		json_object_set_new(port, class_names[i], json_array());
	list_foreach(measured, result->control.counters) {
		json_t *counter = measured_json(measured);

		json_array_append_new(counter ? counters : still,
				      counter ? counter : text_json(measured->counter.name));
		if (measured->follows)
			json_array_append_new(json_object_get(port, class_of(measured)),
					      text_json(measured->counter.name));
	}
	for (int step = 0; step < CONTROL_STEPS; step++)
		json_object_set_new(ms, step_names[step], json_integer(result->control.ms[step]));
	/* clang-format off */
	json_object_update_new(port, json_pack("{s:b, s:s, s:I, s:i, s:o, s:o, s:o}",
			"calibrated", result->driver.calibrated,
			"evidence", result->driver.physical && port_has_wire(snap, result->port) ? "physical" : "indirect",
			"payload_bytes", (json_int_t)result->control.payload,
			"settle_ms", result->control.settle_ms,
			"step_ms", ms,
			"counters", counters,
			"still", still));
	/* clang-format on */
	return port;
}

json_t *calibration_json(const struct snapshot *snap, const struct calibration *calibration)
{
	json_t *ports = json_array();

	list_foreach(result, calibration->ports)
		json_array_append_new(ports, port_json(snap, result));
	return ports;
}

void calibration_print(const json_t *report, FILE *out)
{
	member_foreach(port, report, "ports") {
		bool passed = member_is_true(port, "calibrated");

		fprintf(out, "%s: %s\n", report_port_text(port).text,
			cli_paint(out, passed ? CLI_GREEN : CLI_YELLOW,
				  passed ? "calibrated" : "not calibrated")
				.text);
		for (size_t i = 0; i < ARRAY_SIZE(class_names); i++) {
			struct text names = { "" };

			member_foreach(name, port, class_names[i])
				text_join(&names, ", ", json_string_value(name));
			if (*names.text)
				fprintf(out, "  %-9s %s\n", class_names[i], names.text);
		}
	}
}
