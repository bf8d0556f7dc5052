/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The faults that are reported while the command runs. */
#include "launch/launch.h"

#include "observe/observe.h"

#define ANSWER_LIMIT_S 7
/* What the kernel takes off a netdev's MTU for RoCE's headers, rounded up. */
#define ROCE_HEADER_BYTES 104

/* RDM connects on the data path, where the provider has no code that could report this. */
static void check_answer(const struct collector *collector, struct findings *findings)
{
	const struct tracker *tracker = &collector->tracker;
	static bool is_reported;

	if (is_reported || !tracker->calling ||
	    tracker->now_ms - tracker->calling_since_ms < ANSWER_LIMIT_S * 1000LL)
		return;
	is_reported = true;
	add_finding_as(findings, EFFECT_WARNS, FINDING_NO_ANSWER, fix_run("fi_loopnic doctor"),
		       "A connection from %s has had no answer for %d s.",
		       port_text(collector->ledger.snap, tracker->calling).text, ANSWER_LIMIT_S);
}

static void check_mtu(const struct collector *collector, const struct loop *loop,
		      struct findings *findings)
{
	const struct record *record = &collector->large_mtu;
	const struct snapshot *snap = collector->ledger.snap;
	struct fix *fix = NULL;
	char device[NAME_SIZE];
	static bool is_reported;

	if (is_reported || !record->kind)
		return;
	is_reported = true;
	text_set(device, record->device);
	for (int side = 0; loop && side < 2; side++)
		if (loop->end[side].port->transport == TRANSPORT_ROCE)
			fix = fix_then(fix, fix_mtu(snap, loop->end[side].port->link,
						    record->path_mtu + ROCE_HEADER_BYTES));
	add_finding(findings, FINDING_PATH_MTU, fix,
		    "%s (pid %d) asks for a path MTU of %d, but %s has %d, so its large packets "
		    "are never sent. Ask for %d or less, or raise the MTU of the whole way.",
		    process_of(record->pid).name, record->pid, record->path_mtu, device,
		    record->port_mtu, record->port_mtu);
}

void faults_check_running(const struct collector *collector, const struct loop *loop,
			  struct findings *findings)
{
	check_answer(collector, findings);
	check_mtu(collector, loop, findings);
}
