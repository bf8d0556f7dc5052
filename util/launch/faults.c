/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The findings that come of what the recorder saw the command do. */
#include "launch/launch.h"

#include <errno.h>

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
		      "A connection from %s has had no answer for %d s. Unless its peer is merely "
		      "busy, its traffic is lost on the way.",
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

static struct rig_process find_cm_holder(const struct rig *rig, int port)
{
	struct rig_process holder = { 0 };
	struct rig_resources resources;

	rig_observe_resources(rig, &resources);
	rig_foreach(id, resources.cm_ids)
		if (id->source.port == port && id->pid > 0)
			holder = rig_process_of(id->pid);
	rig_resources_free(&resources);
	return holder;
}

void faults_check_port_taken(const struct collector *collector, struct rig_findings *findings)
{
	const struct rig_note *note = &collector->port_taken;
	const char *kind = note->protocol == IPPROTO_UDP ? "UDP" : "TCP";
	struct rig_process holder = { 0 };
	int port = ntohs(note->local.in.sin_port);

	if (!note->kind || !port)
		return;
	/* On siw, rdma_cm and TCP have their ports in common. */
	if (!note->protocol)
		holder = find_cm_holder(collector->ledger.rig, port);
	if (!holder.pid)
		rig_find_port_holder(note->protocol == IPPROTO_UDP ? "udp" : "tcp", port, &holder);
	if (!holder.pid && note->protocol == IPPROTO_TCP)
		holder = find_cm_holder(collector->ledger.rig, port);
	if (!note->protocol)
		kind = "rdma_cm";

	if (holder.pid)
		rig_report(findings, RIG_PORT_IN_USE,
			   rig_fix_sudo("kill %s", rig_format("%d", holder.pid).text),
			   "The command could not have %s port %d, which %s (pid %d) holds.", kind,
			   port, holder.name, holder.pid);
	else if (note->error == EADDRINUSE)
		rig_report(
			findings, RIG_PORT_IN_USE,
			rig_fix_sudo("ss -antup sport = %s", rig_format(":%d", port).text),
			"The command could not have %s port %d. Its holder is another user's, or "
			"the command's own, or closed it less than a minute ago.",
			kind, port);
}
