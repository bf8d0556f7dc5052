/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "decide/loop.h"

#include <string.h>
#include <sys/param.h>

#include "decide/checks.h"

#define FIX_RECORD rig_fix_then(rig_fix_sudo("fi_loopnic down"), rig_fix_up(NULL, NULL))

bool rig_find_end(const struct rig *rig, const char *name, struct rig_end *end)
{
	const char *colon = strrchr(name, ':');
	struct rig_ip ip;

	*end = (struct rig_end){ 0 };
	rig_foreach(port, rig->ports) {
		if (!strcmp(name, port->name) ||
		    (colon &&
		     !strcmp(name, rig_format("%s:%d", port->device, port->number).text))) {
			end->port = port;
			return true;
		}
	}

	if (rig_ip_parse(name, &ip)) {
		end->addr = rig_find_addr(rig, &ip, 0);
		end->link = end->addr ? end->addr->link : 0;
	} else {
		end->link = rig_link_named(rig, name)->index;
	}
	end->port = rig_port_of_link(rig, end->link);
	if (end->port && end->link == end->port->link)
		end->link = 0;
	return end->port;
}

static struct rig_text list_ports(const struct rig *rig,
				  bool (*wanted)(const struct rig *, const struct rig_port *))
{
	struct rig_text list = { "" };

	rig_foreach(port, rig->ports)
		if (!wanted || wanted(rig, port))
			rig_join(&list, ", ", rig_port_text(rig, port).text);
	return *list.text ? list : rig_format("none");
}

static void explain_unknown(const struct rig *rig, const struct rig_loop_names *names,
			    const char *name, bool recorded, struct rig_findings *findings)
{
	struct rig_fix *fix = NULL;

	if (!findings || rig_check_members(rig, names, NULL, findings) ||
	    rig_explain_missing_ports(rig, recorded ? NULL : names, findings))
		return;
	if (recorded)
		fix = FIX_RECORD;
	else if (rig_link_named(rig, name)->index)
		fix = rig_fix_up(rig_names_text(names).text, rig_default_soft_driver(rig));
	rig_report(findings, RIG_UNKNOWN_PORT, fix,
		   "\"%s\" in the %s loop %s,%s is no RDMA port here. The ports are: %s.", name,
		   recorded ? "recorded" : "named", names->name[RIG_SIDE_A],
		   names->name[RIG_SIDE_B], list_ports(rig, NULL).text);
}

static bool resolve(const struct rig *rig, const struct rig_loop_names *names, bool recorded,
		    struct rig_loop *loop, struct rig_findings *findings)
{
	const char *a = names->name[RIG_SIDE_A], *b = names->name[RIG_SIDE_B];

	for (int side = RIG_SIDE_A; side <= RIG_SIDE_B; side++) {
		if (rig_find_end(rig, names->name[side], &loop->end[side]))
			continue;
		explain_unknown(rig, names, names->name[side], recorded, findings);
		return false;
	}
	if (loop->end[RIG_SIDE_A].port == loop->end[RIG_SIDE_B].port) {
		const struct rig_port *port = loop->end[RIG_SIDE_A].port;

		if (strcmp(a, b) != 0 && rig_port_bond(rig, port))
			rig_report_bond(rig, port, RIG_REFUSES, findings);
		else
			rig_report(findings, RIG_SAME_PORT, recorded ? FIX_RECORD : NULL,
				   "%s,%s names %s twice, and a loop needs two ports.", a, b,
				   rig_port_text(rig, port).text);
		return false;
	}
	loop->origin = recorded ? "recorded by fi_loopnic up" : "named";
	return true;
}

int rig_group_place(const struct rig *rig, const char *group, const struct rig_port *port)
{
	size_t size = port ? rig_group_size(group) : 0;
	struct rig_end end;

	for (size_t place = 0; place < size; place++) {
		struct rig_loop_names names = rig_group_pair(group, place, place);

		if (rig_find_end(rig, names.name[0], &end) && end.port == port)
			return (int)place;
	}
	return -1;
}

bool rig_loop_in_group(const struct rig *rig, const char *group,
		       const struct rig_port *const named[2], struct rig_loop *loop,
		       struct rig_findings *findings)
{
	int size = (int)rig_group_size(group), low = 0, high = 1;
	struct rig_loop_names names;

	if (!size) {
		rig_report(findings, RIG_UNKNOWN_PORT, NULL,
			   "\"%.100s\" is not two ports or more. Write A,B, each an RDMA device, a "
			   "netdev or an address. The ports are: %s.",
			   group, list_ports(rig, NULL).text);
		return false;
	}
	if (size > 2) {
		int a = rig_group_place(rig, group, named[0]),
		    b = rig_group_place(rig, group, named[1]);

		low = MIN(a, b);
		high = MAX(MAX(a, b), 1);
		/* A port that is named alone gets its neighbour in the list. */
		if (low < 0 || low == high) {
			high = MIN(high | 1, size - 1);
			low = high - 1;
		}
	}
	names = rig_group_pair(group, (size_t)low, (size_t)high);
	return resolve(rig, &names, false, loop, findings);
}

bool rig_loop_from_text(const struct rig *rig, const char *ports, struct rig_loop *loop,
			struct rig_findings *findings)
{
	return rig_loop_in_group(rig, ports, (const struct rig_port *[2]){ 0 }, loop, findings);
}

bool rig_loop_recorded(const struct rig *rig, size_t index, struct rig_loop *loop,
		       struct rig_findings *findings)
{
	return resolve(rig, &rig->recorded.items[index], true, loop, findings);
}

static size_t record_holding(const struct rig *rig, const struct rig_port *port)
{
	struct rig_end end;

	for (size_t i = 0; port && i < rig->recorded.count; i++)
		for (int side = RIG_SIDE_A; side <= RIG_SIDE_B; side++)
			if (rig_find_end(rig, rig->recorded.items[i].name[side], &end) &&
			    end.port == port)
				return i;
	return 0;
}

static bool is_candidate(const struct rig *rig, const struct rig_port *port)
{
	return port->state == RIG_PORT_ACTIVE &&
	       (port->transport == RIG_INFINIBAND || rig_link(rig, port->link)->carrier) &&
	       !port->raw_ethernet && port->access != RIG_ACCESS_DENIED &&
	       !rig_port_is_uplink(rig, port);
}

/* Reports why the other ports cannot be the loop. */
static void explain_too_few(const struct rig *rig, const struct rig_port *candidate,
			    struct rig_findings *findings)
{
	const struct rig_port *uplink = NULL;
	enum rig_effect effect = RIG_FINE;

	rig_foreach(port, rig->ports) {
		if (rig_port_is_uplink(rig, port))
			uplink = port;
		else if (rig_port_bond(rig, port))
			effect = rig_report_bond(rig, port, RIG_REFUSES, findings);
		else
			effect = rig_worse(effect, rig_check_port(rig, port, findings));
		if (port != uplink && port->access == RIG_ACCESS_DENIED) {
			rig_check_device(rig, port, findings);
			effect = RIG_REFUSES;
		}
	}
	if (effect == RIG_REFUSES ||
	    (rig->ports.count == 1 && rig_explain_missing_ports(rig, NULL, findings)))
		return;

	if (uplink && rig->ports.count > 1) {
		if (!candidate)
			candidate = &rig->ports.items[uplink == rig->ports.items];
		rig_report(findings, RIG_UPLINK,
			   rig_fix_export("FI_OFI_LOOPNIC_PORTS",
					  candidate < uplink
						  ? rig_ports_text(candidate, uplink).text
						  : rig_ports_text(uplink, candidate).text),
			   "%s carries a default route, so it is used only if it is named, and no "
			   "other "
			   "pair is left. Name it if it really is on the loop cable.",
			   rig_port_text(rig, uplink).text);
	} else if (uplink && rig_port_bond(rig, uplink)) {
		rig_report_bond(rig, uplink, RIG_REFUSES, findings);
	} else if (!rig_check_members(rig, NULL, NULL, findings)) {
		rig_report(findings, RIG_NO_LOOP, rig_fix_up(NULL, rig_default_soft_driver(rig)),
			   "%s is the only RDMA port, and a loop needs two. Load the second port's "
			   "driver, or give it a soft device.",
			   list_ports(rig, NULL).text);
	}
}

static bool only_two_active(const struct rig *rig, struct rig_loop *loop,
			    struct rig_findings *findings)
{
	size_t count = 0;

	*loop = (struct rig_loop){ .origin = "the only two active ports" };
	rig_foreach(port, rig->ports)
		if (is_candidate(rig, port) && count++ < 2)
			loop->end[count - 1].port = port;

	if (count > 2)
		rig_report(
			findings, RIG_AMBIGUOUS_LOOP, rig_fix_up(NULL, NULL),
			"%zu ports are active, and nothing says which two are the loop: %s. Record "
			"the cabling, or set FI_OFI_LOOPNIC_PORTS=A,B.",
			count, list_ports(rig, is_candidate).text);
	else if (!rig->ports.count)
		rig_report_no_device(rig, findings);
	else if (count < 2)
		explain_too_few(rig, loop->end[RIG_SIDE_A].port, findings);
	return count == 2;
}

bool rig_loop_implied(const struct rig *rig, const struct rig_port *named, struct rig_loop *loop,
		      struct rig_findings *findings)
{
	if (rig->host.record_unreadable) {
		rig_report(findings, RIG_BAD_RECORD, FIX_RECORD,
			   RIG_RECORD_PATH " is damaged, unreadable or from a newer release.");
		return false;
	}
	if (rig->recorded.count)
		return rig_loop_recorded(rig, record_holding(rig, named), loop, findings);
	return only_two_active(rig, loop, findings);
}

enum rig_effect rig_report_in_service(const struct rig *rig, const struct rig_loop *loop,
				      const struct rig_port *busy, struct rig_findings *findings)
{
	return rig_report(
		findings, RIG_IN_SERVICE,
		rig_fix_export("FI_OFI_LOOPNIC_PORTS",
			       rig_ports_text(loop->end[0].port, loop->end[1].port).text),
		"%s has an RDMA connection with another host, so it is used only if it is named. "
		"Name it if test traffic may share it.",
		rig_port_text(rig, busy).text);
}

enum rig_side rig_loop_side(const struct rig_loop *loop, const struct rig_port *port)
{
	if (port && loop->end[RIG_SIDE_A].port == port)
		return RIG_SIDE_A;
	return port && loop->end[RIG_SIDE_B].port == port ? RIG_SIDE_B : RIG_NO_SIDE;
}
