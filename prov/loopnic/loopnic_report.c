/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Why the provider below failed. */
#include <string.h>

#include "loopnic.h"
#include "decide/checks.h"
#include "observe/observe.h"

bool loopnic_explain_failure(const char *device)
{
	struct rig_findings findings = { 0 };
	struct rig rig;
	bool explained;

	if (!rig_observe(&rig) && !rig_observe_details(&rig)) {
		rig_check_modules(&rig, &findings);
		rig_foreach(port, rig.ports)
			if (!strcmp(port->device, device))
				rig_check_device(&rig, port, &findings);
	}
	explained = rig_worst(&findings) >= RIG_FAILS;
	rig_say(&findings);
	rig_free(&rig);
	return explained;
}

bool loopnic_report_port_holder(const struct loopnic_placement *placement, in_port_t port)
{
	struct rig_findings findings = { 0 };
	struct rig rig = { 0 };
	bool held = false;

	if (!port || rig_observe(&rig))
		return false;
	rig_observe_cm(&rig);
	rig_foreach(holder, rig.listeners)
		if (!held && holder->ip_port == ntohs(port) &&
		    !strcmp(holder->device, placement->device))
			held = rig_report_port_number(
				holder,
				placement->has_default_side && !placement->wildcard &&
					rig_names_provider(holder->process.pid, RIG_LAYER),
				&findings);
	rig_say(&findings);
	rig_free(&rig);
	return held;
}

bool loopnic_suspect_variables(const char *device, bool rdm)
{
	struct rig_findings findings = { 0 };
	bool any = rig_suspect_variables(loopnic_environment(), device, rdm, &findings);

	rig_say(&findings);
	return any;
}

void loopnic_report_hidden_port(const char *device, bool rdm)
{
	struct rig_findings findings = { 0 };

	if (!loopnic_suspect_variables(device, rdm))
		rig_report_late_port(device, &findings);
	rig_say(&findings);
}

/* With the ports and the address, since the settings that chose them may be this process's. */
static struct rig_fix *doctor_command(const struct loopnic_placement *placement)
{
	const char *own = placement->port[RIG_OWN], *peer = placement->port[RIG_PEER];

	if (!*peer || !strcmp(own, peer))
		return rig_fix_run("fi_loopnic doctor");
	return rig_fix_run("fi_loopnic doctor --ports %s --to %s",
			   rig_format("%s,%s", peer, own).text,
			   rig_ip_text(&placement->destination).text);
}

void loopnic_report_no_answer(const struct loopnic_placement *placement, bool was_request)
{
	/* The cause has been reported already, and a guess would only mislead. */
	if (placement->expected_to_fail)
		return;
	loopnic_say(RIG_NO_ANSWER, doctor_command(placement), "%s has not answered %s from %s.",
		    rig_ip_text(&placement->destination).text,
		    was_request ? "the request to connect" : "the query for its link address",
		    placement->port[RIG_OWN]);
}
