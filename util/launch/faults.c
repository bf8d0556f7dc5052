/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The faults that are reported while the command runs. */
#include "launch/launch.h"

#include "observe/observe.h"

#define ANSWER_LIMIT_S 7
/* What the kernel takes off a netdev's MTU for RoCE's headers, rounded up. */
#define ROCE_HEADER_BYTES 104

/* RDM connects on the data path, where the provider has no code that could report this. */
static void check_answer(const struct collector *collector, struct rig_findings *findings)
{
	const struct rig_tracker *tracker = &collector->tracker;
	static bool is_reported;

	if (is_reported || !tracker->calling ||
	    tracker->now_ms - tracker->calling_since_ms < ANSWER_LIMIT_S * 1000LL)
		return;
	is_reported = true;
	rig_report_as(findings, RIG_WARNS, RIG_NO_ANSWER, rig_fix_run("fi_loopnic doctor"),
		      "A connection from %s has had no answer for %d s.",
		      rig_port_text(collector->ledger.rig, tracker->calling).text, ANSWER_LIMIT_S);
}

static void check_mtu(const struct collector *collector, const struct rig_loop *loop,
		      struct rig_findings *findings)
{
	const struct rig_note *note = &collector->large_mtu;
	const struct rig *rig = collector->ledger.rig;
	struct rig_fix *fix = NULL;
	char device[RIG_NAME_SIZE];
	static bool is_reported;

	if (is_reported || !note->kind)
		return;
	is_reported = true;
	rig_set(device, note->device);
	for (int side = 0; loop && side < 2; side++)
		if (loop->end[side].port->transport == RIG_ROCE)
			fix = rig_fix_then(fix, rig_fix_mtu(rig, loop->end[side].port->link,
							    note->path_mtu + ROCE_HEADER_BYTES));
	rig_report(findings, RIG_PATH_MTU, fix,
		   "%s (pid %d) asks for a path MTU of %d, but %s has %d, so its large packets "
		   "are never sent. Ask for %d or less, or raise the MTU of the whole way.",
		   rig_process_of(note->pid).name, note->pid, note->path_mtu, device,
		   note->port_mtu, note->port_mtu);
}

void faults_check_running(const struct collector *collector, const struct rig_loop *loop,
			  struct rig_findings *findings)
{
	check_answer(collector, findings);
	check_mtu(collector, loop, findings);
}
