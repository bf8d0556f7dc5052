/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "cmd/commands.h"
#include "decide/checks.h"
#include "decide/path.h"
#include "host/groups.h"
#include "model/units.h"
#include "report/report.h"

struct listing {
	const struct snapshot *snap;
	json_t *loops, *groups, *ambiguous, *spared;
	struct findings findings;
};

static bool probing;

static void add_row(struct libscols_table *table, const json_t *port)
{
	struct text state = text_format("%s%s", member_text(port, "state"),
					member_is_true(port, "uplink") ? ",uplink" : "");
	struct text addresses = { "" }, speed = { "" };

	if (member_is_number(port, "speed_mbps"))
		speed = units_rate_text(member_number(port, "speed_mbps") * 1e6);
	member_foreach(address, port, "addresses")
		text_join(&addresses, " ", json_string_value(address));
	table_add(table, false,
		  (const char *[]){ member_text(port, "name"), member_text(port, "netdev"),
				    member_text(port, "transport"), state.text, speed.text,
				    member_number_text(port, "mtu", "%.0f").text,
				    member_number_text(port, "numa_node", "%.0f").text,
				    member_text(port, "pcie_link"), member_text(port, "firmware"),
				    addresses.text });
}

static void print_ports(const json_t *report)
{
	struct libscols_table *table = table_new(
		(const char *[]){ "DEVICE", "NETDEV", "TRANSPORT", "STATE", ">SPEED", ">MTU",
				  ">NUMA", "PCIE", "FIRMWARE", "ADDRESSES", NULL });

	member_foreach(port, report, "ports")
		add_row(table, port);
	table_print(table, stdout);
	putchar('\n');
}

static void print_loops(const json_t *report)
{
	member_foreach(group, report, "groups") {
		fputs("group:", stdout);
		member_foreach(port, group, "ports")
			printf(" %s", member_text(port, "name"));
		printf("; %s\n", member_text(group, "origin"));
	}
	member_foreach(loop, report, "loops")
		printf("loop: a = %s, b = %s; %s%s\n",
		       report_port_text(json_object_get(loop, "a")).text,
		       report_port_text(json_object_get(loop, "b")).text,
		       member_text(loop, "origin"), probing ? "" : " (--probe checks the cabling)");
	member_foreach(entry, report, "ambiguous") {
		struct text names = { "" };

		member_foreach(heard, entry, "hears")
			text_join(&names, ", ", member_text(heard, "name"));
		printf("ambiguous: %s hears %s; they do not hear it\n",
		       report_port_text(json_object_get(entry, "port")).text, names.text);
	}
	member_foreach(entry, report, "untested")
		printf("not probed: %s; %s\n",
		       report_port_text(json_object_get(entry, "port")).text,
		       member_text(entry, "reason"));
}

static void add_loop(struct listing *listing, const struct port *a, const struct port *b,
		     const char *origin)
{
	json_array_append_new(listing->loops,
			      json_pack("{s:o, s:o, s:s}", "a", report_port(listing->snap, a), "b",
					report_port(listing->snap, b), "origin", origin));
}

/* Commands that need a loop take a group's first two ports. */
static void add_groups(struct listing *listing, const struct groups *groups)
{
	const struct snapshot *snap = listing->snap;

	list_foreach(group, groups->list) {
		json_t *ports = json_array();

		for (size_t place = 0; place < group->size; place++)
			if (group_port(snap, group, place))
				json_array_append_new(
					ports, report_port(snap, group_port(snap, group, place)));
		if (group_port(snap, group, 0) && group_port(snap, group, 1) &&
		    group_port(snap, group, 0) != group_port(snap, group, 1))
			add_loop(listing, group_port(snap, group, 0), group_port(snap, group, 1),
				 group->origin);
		if (group->size > 2)
			json_array_append_new(
				listing->groups,
				json_pack("{s:O, s:s}", "ports", ports, "origin", group->origin));
		json_decref(ports);
	}
}

static void add_ambiguous(struct listing *listing, const struct probe_link *link)
{
	const struct snapshot *snap = listing->snap;
	json_t *port = report_port(snap, probe_port(snap, link->link)), *heard = json_array();

	list_foreach(index, link->heard)
		json_array_append_new(heard, report_port(snap, probe_port(snap, *index)));
	json_array_append_new(listing->ambiguous,
			      json_pack("{s:o, s:o}", "port", port, "hears", heard));
}

static bool explain_silence(struct listing *listing, const struct probe *probe)
{
	struct findings *findings = &listing->findings;

	return check_any_port(listing->snap, findings) ||
	       explain_unpaired(listing->snap, cli.ports, findings) ||
	       probe_check_filters(listing->snap, probe, findings);
}

static int list_probed(struct listing *listing, const struct groups *known)
{
	const struct snapshot *snap = listing->snap;
	struct probe probe = { 0 };
	bool complete = probe_ports_not_spared(snap, known, &probe);
	bool explained = probe_found_nothing(&probe) && explain_silence(listing, &probe);
	struct groups found = groups_probed(snap, &probe, known);

	add_groups(listing, &found);
	list_foreach(link, probe.links)
		if (!explained && link->heard.count && !link->group)
			add_ambiguous(listing, link);
	list_foreach(port, snap->ports) {
		const char *reason = probe_find(&probe, probe_key(port))
					     ? NULL
					     : port_spared_because(snap, known, port);

		if (reason)
			json_array_append_new(listing->spared,
					      json_pack("{s:o, s:s}", "port",
							report_port(snap, port), "reason", reason));
	}
	groups_free(&found);
	probe_free(&probe);

	if (explained)
		return CLI_HOLDS;
	if (!complete)
		cli_warn("some ports could not send probes: on Ethernet that takes an IPv6 "
			 "link-local address or root, and on InfiniBand access to the device");
	else if (!cli.json && !json_array_size(listing->loops) &&
		 !json_array_size(listing->ambiguous))
		puts("no loop: no port hears another (on Ethernet, a firewall can hide the probes, "
		     "except from root)");
	return complete ? CLI_HOLDS : CLI_CANNOT_TELL;
}

/* Reports the names that are no ports. */
static bool check_names(struct listing *listing, const struct groups *known)
{
	struct loop loop;

	for (size_t i = 0; !cli.ports && !probing && i < listing->snap->saved_loops.count; i++)
		loop_saved(listing->snap, i, &loop, &listing->findings);
	for (size_t i = 0; cli.ports && i < group_ring_size(known->list.items); i++) {
		struct loop_names names = group_ring_names(known->list.items, i);

		if (!loop_from_text(listing->snap, names_text(&names).text, &loop,
				    &listing->findings))
			return false;
	}
	return true;
}

static int list_loops(struct listing *listing)
{
	const struct snapshot *snap = listing->snap;
	struct groups known = groups_known(snap, cli.ports);
	int status = CLI_HOLDS;
	struct loop loop;

	if (!check_names(listing, &known))
		status = CLI_FAULT;
	else if (probing && snap->ports.count)
		status = list_probed(listing, &known);
	else if (known.list.count)
		add_groups(listing, &known);
	else if (loop_implied(snap, NULL, &loop, &listing->findings))
		add_loop(listing, loop.end[0].port, loop.end[1].port, "assumed");
	groups_free(&known);
	return status;
}

static int list(char **arguments)
{
	struct snapshot snap = observe_or_exit();
	struct listing listing = { &snap,	 json_array(), json_array(),
				   json_array(), json_array(), .findings.lost = EFFECT_FINE };
	json_t *ports = json_array();
	json_t *report = json_pack("{s:o, s:o, s:o, s:o, s:o}", "ports", ports, "loops",
				   listing.loops, "groups", listing.groups, "ambiguous",
				   listing.ambiguous, "untested", listing.spared);
	int status;

	list_foreach(port, snap.ports) {
		json_t *entry = report_port(&snap, port);

		/* A module is slow to read, and the table does not show it. */
		if (cli.json)
			json_object_set_new(entry, "module",
					    module_json(observe_module(&snap, port)));
		json_array_append_new(ports, entry);
	}
	if (!cli.json && snap.ports.count)
		print_ports(report);

	status = list_loops(&listing);
	if (!cli.json)
		print_loops(report);
	list_foreach(finding, listing.findings.list)
		report_print_finding(cli_text(), "no loop", finding);

	json_object_set_new(report, "findings", report_findings(&listing.findings));
	status = report_emit(report, status);
	findings_free(&listing.findings);
	snapshot_free(&snap);
	return status;
}

static const struct cli_option options[] = {
	{ "probe", NULL, "find the cabling by sending link-scope probes", .flag = &probing },
	{ 0 },
};

const struct cli_command list_command = {
	.name = "list",
	.summary = "Show the RDMA ports and the loops",
	.options = options,
	.example = "fi_loopnic list --probe",
	.run = list,
};
