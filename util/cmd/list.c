/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>

#include "cmd/commands.h"
#include "decide/checks.h"
#include "decide/path.h"
#include "host/probe.h"
#include "model/units.h"
#include "report/report.h"

struct listing {
	const struct rig *rig;
	json_t *loops, *ambiguous;
	struct rig_findings findings;
};

static bool probing;

static void print_port(struct libscols_table *table, const struct rig *rig,
		       const struct rig_port *port)
{
	const struct rig_link *link = rig_link(rig, port->link);
	struct rig_text addresses = { "" }, none = { "" };
	struct rig_text state = rig_format("%s%s", rig_state_name(port->state),
					   rig_port_is_uplink(rig, port) ? ",uplink" : "");
	struct rig_text speed = port->speed_mbps ? units_rate_text(port->speed_mbps * 1e6) : none;
	struct rig_text mtu = link->mtu ? rig_format("%d", link->mtu) : none;
	struct rig_text node = port->numa_node >= 0 ? rig_format("%d", port->numa_node) : none;

	rig_foreach(addr, rig->addrs)
		if (rig_port_carries(rig, port, addr->link))
			rig_join(&addresses, " ",
				 rig_format("%s/%d", rig_ip_text(&addr->ip).text, addr->prefix)
					 .text);
	table_add(table,
		  (const char *[]){ port->name, link->name, rig_transport_name(port->transport),
				    state.text, speed.text, mtu.text, node.text, port->pcie_link,
				    port->firmware, addresses.text });
}

static void print_ports(const struct rig *rig)
{
	struct libscols_table *table = table_new(
		(const char *[]){ "DEVICE", "NETDEV", "TRANSPORT", "STATE", ">SPEED", ">MTU",
				  ">NUMA", "PCIE", "FIRMWARE", "ADDRESSES", NULL });

	rig_foreach(port, rig->ports)
		print_port(table, rig, port);
	table_print(table, stdout);
	putchar('\n');
}

static void add_loop(struct listing *listing, const struct rig_port *a, const struct rig_port *b,
		     const char *origin)
{
	const struct rig *rig = listing->rig;

	json_array_append_new(listing->loops,
			      json_pack("{s:o, s:o, s:s}", "a", report_port(rig, a), "b",
					report_port(rig, b), "origin", origin));
	if (!cli.json)
		printf("loop: a = %s, b = %s; %s%s\n", rig_port_text(rig, a).text,
		       rig_port_text(rig, b).text, origin,
		       probing ? "" : " (--probe checks the cabling)");
}

static void add_ambiguous(struct listing *listing, const struct probe_link *link)
{
	const struct rig *rig = listing->rig;
	const struct rig_port *port = rig_port_of_link(rig, link->link);
	struct rig_text names = { "" };
	json_t *heard = json_array();

	rig_foreach(index, link->heard) {
		json_array_append_new(heard, report_port(rig, rig_port_of_link(rig, *index)));
		rig_join(&names, ", ", rig_port_of_link(rig, *index)->name);
	}
	json_array_append_new(
		listing->ambiguous,
		json_pack("{s:o, s:o}", "port", report_port(rig, port), "hears", heard));
	if (!cli.json)
		printf("ambiguous: %s hears %s; that is a switch, or a link that works one way\n",
		       rig_port_text(rig, port).text, names.text);
}

/* Sides are as they were named or recorded, else in name order. */
static bool comes_first(const struct rig *rig, const struct rig_loop *named,
			const struct rig_port *port, const struct rig_port *other)
{
	struct rig_loop loop;

	if (named)
		return rig_loop_side(named, port) == RIG_SIDE_A;
	if (rig_loop_implied(rig, port, &loop, NULL) && rig_loop_side(&loop, port) != RIG_NO_SIDE &&
	    rig_loop_side(&loop, other) != RIG_NO_SIDE)
		return rig_loop_side(&loop, port) == RIG_SIDE_A;
	return port < other;
}

static bool explain_silence(struct listing *listing, const struct probe *probe,
			    const struct rig_loop *named)
{
	struct rig_findings *findings = &listing->findings;

	return rig_check_any_port(listing->rig, findings) ||
	       rig_explain_unpaired(listing->rig, named, findings) ||
	       probe_check_filters(listing->rig, probe, findings);
}

static int list_probed(struct listing *listing, const struct rig_loop *named)
{
	const struct rig *rig = listing->rig;
	struct probe probe = { 0 };
	bool complete, explained;

	rig_foreach(port, rig->ports)
		if (!named || rig_loop_side(named, port) != RIG_NO_SIDE)
			probe_add(&probe, port->link);
	complete = probe_run(rig, &probe);
	explained = probe_found_nothing(&probe) && explain_silence(listing, &probe, named);

	rig_foreach(link, probe.links) {
		const struct rig_port *port = rig_port_of_link(rig, link->link);
		const struct rig_port *other = rig_port_of_link(rig, probe_partner(&probe, link));

		if (other && comes_first(rig, named, port, other))
			add_loop(listing, port, other, "probed");
		else if (!explained && probe_is_ambiguous(&probe, link))
			add_ambiguous(listing, link);
	}
	probe_free(&probe);

	if (explained)
		return CLI_HOLDS;
	if (!complete)
		cli_warn(
			"some ports could not send probes: without an IPv6 link-local address that "
			"takes root");
	else if (!cli.json && !json_array_size(listing->loops) &&
		 !json_array_size(listing->ambiguous))
		puts("no loop: no port hears another (a firewall can hide the probes, except from "
		     "root)");
	return complete ? CLI_HOLDS : CLI_CANNOT_TELL;
}

static int list_loops(struct listing *listing)
{
	const struct rig *rig = listing->rig;
	struct rig_loop loop;

	if (cli.ports && !rig_loop_from_text(rig, cli.ports, &loop, &listing->findings))
		return CLI_FAULT;
	if (probing && rig->ports.count)
		return list_probed(listing, cli.ports ? &loop : NULL);

	if (cli.ports)
		add_loop(listing, loop.end[0].port, loop.end[1].port, "named");
	else if (!rig->recorded.count && rig_loop_implied(rig, NULL, &loop, &listing->findings))
		add_loop(listing, loop.end[0].port, loop.end[1].port, "assumed");
	for (size_t i = 0; !cli.ports && i < rig->recorded.count; i++)
		if (rig_loop_recorded(rig, i, &loop, &listing->findings))
			add_loop(listing, loop.end[0].port, loop.end[1].port, "recorded");
	return CLI_HOLDS;
}

static int list(char **arguments)
{
	struct rig rig;
	struct listing listing = { &rig, json_array(), json_array(), .findings.lost = RIG_FINE };
	json_t *ports = json_array();
	int status;

	rig = observe_or_exit();
	rig_foreach(port, rig.ports)
		json_array_append_new(ports, report_port(&rig, port));
	if (!cli.json && rig.ports.count)
		print_ports(&rig);

	status = list_loops(&listing);
	rig_foreach(finding, listing.findings.list)
		fprintf(cli_text(), "no loop: %s: %s\n  fix: %s\n", rig_finding_name(finding->id),
			finding->message, finding->fix);

	status = report_emit(json_pack("{s:o, s:o, s:o, s:o}", "ports", ports, "loops",
				       listing.loops, "ambiguous", listing.ambiguous, "findings",
				       report_findings(&listing.findings)),
			     status);
	rig_findings_free(&listing.findings);
	rig_free(&rig);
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
