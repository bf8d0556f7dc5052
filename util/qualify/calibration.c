/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Runs the control on each loop, in a child that writes its results into shared memory. */
#include "qualify/calibration.h"

#include <stdlib.h>

#include "base/cli.h"
#include "base/system.h"
#include "card/card.h"

#define LIMIT_MS 30000
#define LIMIT_MS_PER_LOOP 2000

struct shared_loop {
	const struct snapshot *snap;
	const struct path *path;
	struct traffic_class class;
	struct control_run controls[2];
	struct control_traffic traffic;
	struct text failure;
};

static void name_counters(const struct snapshot *snap, const struct port *port,
			  struct control_run *control)
{
	struct counter_list counters = list_counters(snap, port);

	control->counters.items =
		child_share(counters.list.count * sizeof(struct measured_counter));
	list_foreach(counter, counters.list)
		control->counters.items[control->counters.count++].counter = *counter;
	free(counters.list.items);
}

static void *run_loop(void *argument)
{
	struct shared_loop *loop = argument;

	loop->failure =
		control_run(loop->snap, loop->path, loop->class, loop->controls, &loop->traffic);
	return NULL;
}

static void conclude_loop(struct shared_loop *loop, struct calibration *calibration,
			  struct findings *findings)
{
	*cli_append(calibration->loops) = loop->traffic;
	if (*loop->failure.text) {
		calibration->has_run = false;
		add_finding(
			findings, FINDING_NOT_CALIBRATED,
			fix_run("fi_loopnic doctor --ports %s",
				ports_text(loop->path->port[0], loop->path->port[1]).text),
			"The control on %s and %s could not run, so the table of drivers stands: "
			"%s.",
			loop->path->port[0]->name, loop->path->port[1]->name, loop->failure.text);
	}
	for (int side = 0; side < 2; side++) {
		struct calibrated_port *result = cli_append(calibration->ports);
		struct control_run *control = &loop->controls[side];

		result->port = loop->path->port[side];
		result->driver = *driver_of(result->port);
		if (!*loop->failure.text) {
			classify_counters(control);
			result->driver = calibrate_driver(result->port, driver_of(result->port),
							  control, findings);
			result->control = *control;
			result->control.counters = (__typeof__(control->counters)){ 0 };
			list_foreach(measured, control->counters)
				*cli_append(result->control.counters) = *measured;
		}
		calibration->passed &= result->driver.calibrated;
		child_unshare(control->counters.items,
			      control->counters.count * sizeof(struct measured_counter));
	}
}

struct calibration calibration_run(const struct snapshot *snap, const struct paths *loops,
				   struct traffic_class class, struct findings *findings)
{
	size_t count = loops->list.count;
	struct calibration calibration = { .has_run = count > 0, .passed = count > 0 };
	struct shared_loop *shared = child_share(count * sizeof(*shared));

	for (size_t i = 0; i < count; i++) {
		shared[i] = (struct shared_loop){ snap, &loops->list.items[i], class,
						  .failure = { "it did not finish" } };
		for (int side = 0; side < 2; side++)
			name_counters(snap, shared[i].path->port[side], &shared[i].controls[side]);
	}
	child_run_threads(NULL, run_loop, shared, count, sizeof(*shared),
			  LIMIT_MS + (int)count * LIMIT_MS_PER_LOOP);

	for (size_t i = 0; i < count; i++)
		conclude_loop(&shared[i], &calibration, findings);
	child_unshare(shared, count * sizeof(*shared));
	return calibration;
}

void calibration_apply(const struct calibration *calibration, struct collector *collector)
{
	list_foreach(result, calibration->ports)
		collector_use_driver(collector, result->port, &result->driver);
}

void calibration_free(struct calibration *calibration)
{
	list_foreach(result, calibration->ports)
		free(result->control.counters.items);
	free(calibration->ports.items);
	free(calibration->loops.items);
}
