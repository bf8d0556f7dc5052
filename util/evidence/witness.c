/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "evidence/witness.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "base/cli.h"
#include "base/text.h"
#include "evidence/descendants.h"
#include "report/json.h"
#include "rig/observe/clock.h"
#include "rig/observe/counters.h"
#include "rig/observe/observe.h"
#include "rig/observe/resource.h"

#define SETTLE_ATTEMPTS 4

/* The counters are read one by one, and some are cached, so a sample has to stand still. */
static struct rig_sample *take_settled_sample(const struct rig *rig)
{
	struct rig_sample *samples = cli_need(calloc(rig->ports.count + 1, sizeof(*samples)));
	int refresh_ms = 0;

	rig_foreach(port, rig->ports)
		if (port->state == RIG_PORT_ACTIVE && rig_driver_of(port)->refresh_ms > refresh_ms)
			refresh_ms = rig_driver_of(port)->refresh_ms;

	for (int attempt = 0; attempt < SETTLE_ATTEMPTS; attempt++) {
		bool still = attempt > 0;

		if (attempt)
			rig_sleep_ms(refresh_ms);
		for (size_t i = 0; i < rig->ports.count; i++) {
			uint64_t before = samples[i].slot[RIG_RDMA_TX].value;

			rig_read_counters(rig, &rig->ports.items[i], &samples[i]);
			still &= samples[i].slot[RIG_RDMA_TX].value == before;
		}
		if (still)
			break;
	}
	return samples;
}

void witness_start(struct witness *witness, const struct rig *rig)
{
	*witness = (struct witness){ .rig = rig, .start_ms = rig_now_ms() };
	if (rig_history_init(rig, &witness->history))
		cli_need(NULL);
	witness->start = take_settled_sample(rig);
	witness->lo_start = rig_read_lo_bytes();
	witness_look(witness);
}

static int64_t cpu_time_us(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return used.tv_sec * 1000000 + used.tv_nsec / 1000;
}

int witness_look(struct witness *witness)
{
	int64_t start_us = cpu_time_us();
	struct rig_resources resources;

	if (rig_observe_resources(witness->rig, &resources))
		witness->history.has_gaps = true;
	else
		rig_history_note(witness->rig, &resources, descendants_include, &witness->history);

	rig_foreach(id, resources.cm_ids)
		if (!witness->is_listening && id->listening && id->pid)
			witness->is_listening = descendants_include(id->pid);
	rig_resources_free(&resources);

	return rig_history_pause_ms(&witness->history, cpu_time_us() - start_us,
				    rig_now_ms() - witness->start_ms);
}

static bool was_used(const struct witness *witness, const struct rig_port *port)
{
	rig_foreach(reach, witness->history.reaches)
		if (reach->from == port)
			return true;
	return port == witness->verdict.port[0] || port == witness->verdict.port[1] ||
	       rig_history_of(witness->rig, &witness->history, port)->looped;
}

static bool is_listed(const struct witness *witness, const struct rig_counter *counter)
{
	rig_foreach(error, witness->errors)
		if (error->counter == counter)
			return true;
	return false;
}

static void list_errors(struct witness *witness, const struct rig_port *port)
{
	const struct rig_sample *rise =
		&rig_history_of(witness->rig, &witness->history, port)->rise;
	const struct rig_sample *start = &witness->start[port - witness->rig->ports.items];

	for (int slot = RIG_ERRORS; slot < RIG_COUNTER_SLOTS; slot++) {
		const struct rig_counter *counter = &rig_driver_of(port)->counter[slot];

		if (!counter->benign && start->slot[slot].known && !rise->slot[slot].known)
			rig_join(&witness->unreadable_errors, ", ",
				 rig_format("%s %s", port->name, counter->name).text);
		/* TCP's counters are the host's, so they would show once for each port. */
		if (rise->slot[slot].value &&
		    !(counter->source == RIG_TCP && is_listed(witness, counter)))
			*cli_append(witness->errors) =
				(struct risen_counter){ port, counter, rise->slot[slot].value };
	}
}

void witness_finish(struct witness *witness, const struct rig_loop *expected, bool binding)
{
	const struct rig *rig = witness->rig;
	struct rig_history *history = &witness->history;
	struct rig_sample *end;
	struct rig_count lo;

	witness_look(witness);
	end = take_settled_sample(rig);
	lo = rig_read_lo_bytes();
	for (size_t i = 0; i < rig->ports.count; i++)
		history->ports[i].rise = rig_sample_rise(rig_driver_of(&rig->ports.items[i]),
							 &witness->start[i], &end[i]);
	free(end);
	if (lo.known && witness->lo_start.known && lo.value >= witness->lo_start.value)
		history->lo_bytes = (struct rig_count){ true, lo.value - witness->lo_start.value };
	history->seconds = (double)(rig_now_ms() - witness->start_ms) / 1000;

	witness->verdict = rig_judge(rig, history, expected, binding);
	rig_foreach(port, rig->ports)
		if (was_used(witness, port))
			list_errors(witness, port);
}

void witness_free(struct witness *witness)
{
	rig_history_free(&witness->history);
	free(witness->start);
	free(witness->errors.items);
}

static const char *evidence(const struct rig_verdict *verdict)
{
	return verdict->physical ? "physical" : "indirect";
}

json_t *witness_json(const struct witness *witness)
{
	const struct rig_verdict *verdict = &witness->verdict;
	json_t *errors = json_array();

	rig_foreach(error, witness->errors)
		json_array_append_new(errors, json_pack("{s:o, s:s, s:I, s:b}", "port",
							text_json(error->port->name), "counter",
							error->counter->name, "count",
							(json_int_t)error->count, "benign",
							error->counter->benign));
	/* clang-format off */
	return json_pack("{s:s, s:o, s:s, s:o, s:o, s:{s:o, s:o}, s:o}",
			 "verdict", rig_verdict_name(verdict->kind),
			 "reason", text_json(verdict->reason.text),
			 "evidence", evidence(verdict),
			 "a", report_port(witness->rig, verdict->port[0]),
			 "b", report_port(witness->rig, verdict->port[1]),
			 "wire_bytes",
				"a_to_b", report_count(verdict->wire_bytes[0]),
				"b_to_a", report_count(verdict->wire_bytes[1]),
			 "errors", errors);
	/* clang-format on */
}

void witness_print(const struct witness *witness, FILE *out)
{
	const struct rig_verdict *verdict = &witness->verdict;
	enum cli_colour colour = verdict->kind == RIG_UNPROVEN ? CLI_YELLOW : CLI_RED;

	fprintf(out, "verdict: %s (%s evidence). %s\n",
		cli_paint(out, verdict->kind == RIG_CROSSED ? CLI_GREEN : colour,
			  rig_verdict_name(verdict->kind))
			.text,
		evidence(verdict), verdict->reason.text);
	for (int side = 0; side < 2 && verdict->port[side]; side++) {
		struct rig_count bytes = verdict->wire_bytes[side];

		fprintf(out, "  %s -> %s: %s bytes on the wire\n",
			rig_port_text(witness->rig, verdict->port[side]).text,
			rig_port_text(witness->rig, verdict->port[!side]).text,
			bytes.known ? rig_format("%" PRIu64, bytes.value).text : "unknown");
	}
	rig_foreach(error, witness->errors)
		fprintf(out, "  %s: %s rose by %" PRIu64 "%s\n", error->port->name,
			error->counter->name, error->count,
			error->counter->benign ? " (as it may on a healthy link)" : "");
}
