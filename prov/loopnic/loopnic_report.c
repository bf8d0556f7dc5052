/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Why the provider below failed. */
#include <string.h>

#include "loopnic.h"
#include "decide/checks.h"
#include "observe/observe.h"

bool loopnic_explain_failure(const char *device)
{
	struct findings findings = { 0 };
	struct snapshot snap;
	bool explained;

	if (!observe_snapshot(&snap) && !observe_details(&snap)) {
		check_modules(&snap, &findings);
		list_foreach(port, snap.ports)
			if (!strcmp(port->device, device))
				check_device(&snap, port, &findings);
	}
	explained = findings_worst(&findings) >= EFFECT_FAILS;
	say_findings(&findings);
	snapshot_free(&snap);
	return explained;
}

bool loopnic_report_port_holder(const struct loopnic_placement *placement, in_port_t port)
{
	struct findings findings = { 0 };
	struct snapshot snap = { 0 };
	bool held = false;

	if (!port || observe_snapshot(&snap))
		return false;
	observe_cm(&snap);
	list_foreach(holder, snap.listeners)
		if (!held && holder->ip_port == ntohs(port) &&
		    !strcmp(holder->device, placement->device))
			held = report_port_number(
				holder,
				placement->has_default_side && !placement->wildcard &&
					names_provider(holder->process.pid, LAYER_NAME),
				&findings);
	say_findings(&findings);
	snapshot_free(&snap);
	return held;
}

bool loopnic_suspect_variables(const char *device, bool rdm)
{
	struct findings findings = { 0 };
	bool any = suspect_variables(loopnic_environment(), device, rdm, &findings);

	say_findings(&findings);
	return any;
}

void loopnic_report_hidden_port(const char *device, bool rdm)
{
	struct findings findings = { 0 };

	if (!loopnic_suspect_variables(device, rdm))
		report_late_port(device, &findings);
	say_findings(&findings);
}

/* With the ports and the address, since the settings that chose them may be this process's. */
static struct fix *doctor_command(const struct loopnic_placement *placement)
{
	const char *own = placement->port[END_OWN], *peer = placement->port[END_PEER];

	if (!*peer || !strcmp(own, peer))
		return fix_run("fi_loopnic doctor");
	return fix_run("fi_loopnic doctor --ports %s --to %s", text_format("%s,%s", peer, own).text,
		       ip_text(&placement->destination).text);
}

void loopnic_report_no_answer(const struct loopnic_placement *placement, bool was_request)
{
	/* The cause has been reported already, and a guess would only mislead. */
	if (placement->expected_to_fail)
		return;
	loopnic_say(FINDING_NO_ANSWER, doctor_command(placement), "%s has not answered %s from %s.",
		    ip_text(&placement->destination).text,
		    was_request ? "the request to connect" : "the query for its link address",
		    placement->port[END_OWN]);
}
