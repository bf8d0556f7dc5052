/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "decide/loop.h"

#include <string.h>
#include <sys/param.h>

#include "decide/checks.h"

#define FIX_SAVED_LOOPS fix_then(fix_sudo("fi_loopnic down"), fix_up(NULL, NULL))

bool find_end(const struct snapshot *snap, const char *name, struct loop_end *end)
{
	const char *colon = strrchr(name, ':');
	struct ip_addr ip;

	*end = (struct loop_end){ 0 };
	list_foreach(port, snap->ports) {
		if (!strcmp(name, port->name) ||
		    (colon &&
		     !strcmp(name, text_format("%s:%d", port->device, port->number).text))) {
			end->port = port;
			return true;
		}
	}

	if (ip_parse(name, &ip)) {
		end->addr = find_addr(snap, &ip, 0);
		end->link = end->addr ? end->addr->link : 0;
	} else {
		end->link = link_named(snap, name)->index;
	}
	end->port = port_of_link(snap, end->link);
	if (end->port && end->link == end->port->link)
		end->link = 0;
	return end->port;
}

static struct text list_ports(const struct snapshot *snap,
			      bool (*wanted)(const struct snapshot *, const struct port *))
{
	struct text list = { "" };

	list_foreach(port, snap->ports)
		if (!wanted || wanted(snap, port))
			text_join(&list, ", ", port_text(snap, port).text);
	return *list.text ? list : text_format("none");
}

static void explain_unknown(const struct snapshot *snap, const struct loop_names *names,
			    const char *name, bool saved, struct findings *findings)
{
	struct fix *fix = NULL;

	if (!findings || check_members(snap, names, NULL, findings) ||
	    explain_missing_ports(snap, saved ? NULL : names, findings))
		return;
	if (saved)
		fix = FIX_SAVED_LOOPS;
	else if (link_named(snap, name)->index)
		fix = fix_up(names_text(names).text, default_soft_driver(snap));
	add_finding(findings, FINDING_UNKNOWN_PORT, fix,
		    "\"%s\" in the %s loop %s,%s is no RDMA port here. The ports are: %s.", name,
		    saved ? "saved" : "named", names->name[SIDE_A], names->name[SIDE_B],
		    list_ports(snap, NULL).text);
}

static bool resolve(const struct snapshot *snap, const struct loop_names *names, bool saved,
		    struct loop *loop, struct findings *findings)
{
	const char *a = names->name[SIDE_A], *b = names->name[SIDE_B];

	for (int side = SIDE_A; side <= SIDE_B; side++) {
		if (find_end(snap, names->name[side], &loop->end[side]))
			continue;
		explain_unknown(snap, names, names->name[side], saved, findings);
		return false;
	}
	if (loop->end[SIDE_A].port == loop->end[SIDE_B].port) {
		const struct port *port = loop->end[SIDE_A].port;

		if (strcmp(a, b) != 0 && port_bond(snap, port))
			report_bond(snap, port, EFFECT_REFUSES, findings);
		else
			add_finding(findings, FINDING_SAME_PORT, saved ? FIX_SAVED_LOOPS : NULL,
				    "%s,%s names %s twice, and a loop needs two ports.", a, b,
				    port_text(snap, port).text);
		return false;
	}
	loop->origin = saved ? "saved by fi_loopnic up" : "named";
	return true;
}

int group_place(const struct snapshot *snap, const char *group, const struct port *port)
{
	size_t size = port ? group_name_count(group) : 0;
	struct loop_end end;

	for (size_t place = 0; place < size; place++) {
		struct loop_names names = group_pair(group, place, place);

		if (find_end(snap, names.name[0], &end) && end.port == port)
			return (int)place;
	}
	return -1;
}

bool loop_in_group(const struct snapshot *snap, const char *group,
		   const struct port *const named[2], struct loop *loop, struct findings *findings)
{
	int size = (int)group_name_count(group), low = 0, high = 1;
	struct loop_names names;

	if (!size) {
		add_finding(findings, FINDING_UNKNOWN_PORT, NULL,
			    "\"%s\" is not two ports or more. Write A,B, each an RDMA device, a "
			    "netdev or an address. The ports are: %s.",
			    group, list_ports(snap, NULL).text);
		return false;
	}
	if (size > 2) {
		int a = group_place(snap, group, named[0]), b = group_place(snap, group, named[1]);

		low = MIN(a, b);
		high = MAX(MAX(a, b), 1);
		/* A port that is named alone gets its neighbour in the list. */
		if (low < 0 || low == high) {
			high = MIN(high | 1, size - 1);
			low = high - 1;
		}
	}
	names = group_pair(group, (size_t)low, (size_t)high);
	return resolve(snap, &names, false, loop, findings);
}

bool loop_from_text(const struct snapshot *snap, const char *ports, struct loop *loop,
		    struct findings *findings)
{
	return loop_in_group(snap, ports, (const struct port *[2]){ 0 }, loop, findings);
}

bool loop_saved(const struct snapshot *snap, size_t index, struct loop *loop,
		struct findings *findings)
{
	return resolve(snap, &snap->saved_loops.items[index], true, loop, findings);
}

static size_t saved_loop_holding(const struct snapshot *snap, const struct port *port)
{
	struct loop_end end;

	for (size_t i = 0; port && i < snap->saved_loops.count; i++)
		for (int side = SIDE_A; side <= SIDE_B; side++)
			if (find_end(snap, snap->saved_loops.items[i].name[side], &end) &&
			    end.port == port)
				return i;
	return 0;
}

static bool is_candidate(const struct snapshot *snap, const struct port *port)
{
	return port->state == STATE_ACTIVE &&
	       (port->transport == TRANSPORT_INFINIBAND ||
		link_by_index(snap, port->link)->carrier) &&
	       !port->raw_ethernet && port->access != ACCESS_DENIED && !port_is_uplink(snap, port);
}

/* Reports why the other ports cannot be the loop. */
static void explain_too_few(const struct snapshot *snap, const struct port *candidate,
			    struct findings *findings)
{
	const struct port *uplink = NULL;
	enum effect effect = EFFECT_FINE;

	list_foreach(port, snap->ports) {
		if (port_is_uplink(snap, port))
			uplink = port;
		else if (port_bond(snap, port))
			effect = report_bond(snap, port, EFFECT_REFUSES, findings);
		else
			effect = effect_worse(effect, check_port(snap, port, findings));
		if (port != uplink && port->access == ACCESS_DENIED) {
			check_device(snap, port, findings);
			effect = EFFECT_REFUSES;
		}
	}
	if (effect == EFFECT_REFUSES ||
	    (snap->ports.count == 1 && explain_missing_ports(snap, NULL, findings)))
		return;

	if (uplink && snap->ports.count > 1) {
		if (!candidate)
			candidate = &snap->ports.items[uplink == snap->ports.items];
		add_finding(findings, FINDING_UPLINK,
			    fix_export("FI_OFI_LOOPNIC_PORTS",
				       candidate < uplink ? ports_text(candidate, uplink).text
							  : ports_text(uplink, candidate).text),
			    "%s carries a default route, so it is used only if it is named, and no "
			    "other "
			    "pair is left. Name it if it really is on the loop cable.",
			    port_text(snap, uplink).text);
	} else if (uplink && port_bond(snap, uplink)) {
		report_bond(snap, uplink, EFFECT_REFUSES, findings);
	} else if (!check_members(snap, NULL, NULL, findings)) {
		add_finding(
			findings, FINDING_NO_LOOP, fix_up(NULL, default_soft_driver(snap)),
			"%s is the only RDMA port, and a loop needs two. Load the second port's "
			"driver, or give it a soft device.",
			list_ports(snap, NULL).text);
	}
}

static bool only_two_active(const struct snapshot *snap, struct loop *loop,
			    struct findings *findings)
{
	size_t count = 0;

	*loop = (struct loop){ .origin = "the only two active ports" };
	list_foreach(port, snap->ports)
		if (is_candidate(snap, port) && count++ < 2)
			loop->end[count - 1].port = port;

	if (count > 2)
		add_finding(
			findings, FINDING_AMBIGUOUS_LOOP, fix_up(NULL, NULL),
			"%zu ports are active, and nothing says which two are the loop: %s. Save "
			"the cabling, or set FI_OFI_LOOPNIC_PORTS=A,B.",
			count, list_ports(snap, is_candidate).text);
	else if (!snap->ports.count)
		report_no_device(snap, findings);
	else if (count < 2)
		explain_too_few(snap, loop->end[SIDE_A].port, findings);
	return count == 2;
}

bool loop_implied(const struct snapshot *snap, const struct port *named, struct loop *loop,
		  struct findings *findings)
{
	if (snap->host.saved_loops_unreadable) {
		add_finding(findings, FINDING_BAD_RECORD, FIX_SAVED_LOOPS,
			    SAVED_LOOPS_PATH " is damaged, unreadable or from a newer release.");
		return false;
	}
	if (snap->saved_loops.count)
		return loop_saved(snap, saved_loop_holding(snap, named), loop, findings);
	return only_two_active(snap, loop, findings);
}

enum effect report_in_service(const struct snapshot *snap, const struct loop *loop,
			      const struct port *busy, struct findings *findings)
{
	return add_finding(
		findings, FINDING_IN_SERVICE,
		fix_export("FI_OFI_LOOPNIC_PORTS",
			   ports_text(loop->end[0].port, loop->end[1].port).text),
		"%s has an RDMA connection with another host, so it is used only if it is named. "
		"Name it if test traffic may share it.",
		port_text(snap, busy).text);
}

enum side loop_side(const struct loop *loop, const struct port *port)
{
	if (port && loop->end[SIDE_A].port == port)
		return SIDE_A;
	return port && loop->end[SIDE_B].port == port ? SIDE_B : NO_SIDE;
}
