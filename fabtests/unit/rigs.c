/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <linux/rtnetlink.h>

#include "unit.h"
#include "base/cli.h"
#include "host/change.h"

struct rig rig;
struct rig_findings findings;

static uint64_t random_state;

void rig_setup(void)
{
	static const int families[] = { AF_INET, AF_INET6 };

	rig.host = (struct rig_host){
		.has_uverbs = true,
		.has_rdma_cm = true,
		.provider_found = true,
		.distribution = "debian",
		.memlock = RIG_UNLIMITED,
	};
	add_link("lo", "", 0);
	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		*cli_append(rig.rules) =
			(struct rig_rule){ families[i], 0, .target = RT_TABLE_LOCAL,
					   .protocol = RTPROT_KERNEL };
		*cli_append(rig.rules) =
			(struct rig_rule){ families[i], 32766, .target = RT_TABLE_MAIN };
	}
}

void rig_teardown(void)
{
	rig_free(&rig);
	rig_findings_free(&findings);
}

struct rig_ip ip_of(const char *text)
{
	struct rig_ip ip;

	if (!rig_ip_parse(text, &ip))
		ck_abort_msg("%s is no address", text);
	return ip;
}

struct rig_link *add_link(const char *name, const char *kind, int parent)
{
	struct rig_link *link = cli_append(rig.links);

	*link = (struct rig_link){ .index = (int)rig.links.count,
				   .parent = parent,
				   .mtu = 1500,
				   .up = true,
				   .carrier = true,
				   .ipv6 = true };
	rig_set(link->name, name);
	rig_set(link->kind, kind);
	rig_set(link->mac, rig_format("02:00:00:00:00:%02x", link->index).text);
	return link;
}

struct rig_link *link_at(int index)
{
	return &rig.links.items[index - 1];
}

struct rig_port *port_at(int n)
{
	rig_foreach(port, rig.ports)
		if (port->link == LINK(n))
			return port;
	ck_abort_msg("there is no port %d", n);
	abort();
}

void add_address(int link, const char *ip, int prefix)
{
	struct change change = { CHANGE_ADDRESS, link, .to = ip_of(ip), .prefix = prefix };

	change_simulate(&rig, &change, false);
}

void add_port(const char *device, const char *driver)
{
	int n = (int)rig.ports.count;
	struct change change =
		change_on(CHANGE_SOFT_DEVICE, add_link(rig_format("eth%d", n).text, "", 0));

	rig_set(change.name, device);
	rig_set(change.type, driver);
	change_simulate(&rig, &change, false);
	add_address(change.link, rig_format("fe80::%d", n + 1).text, 64);
}

void add_ports(const char *driver, int count)
{
	for (int n = 0; n < count; n++)
		add_port(rig_format("%s%zu", driver, rig.ports.count).text, driver);
}

void add_default_route(int link)
{
	*cli_append(rig.routes) =
		(struct rig_route){ ip_of("0.0.0.0"), 0, RT_TABLE_MAIN, .link = link };
}

void record_loop(const char *a, const char *b)
{
	struct rig_loop_names *names = cli_append(rig.recorded);

	rig_set(names->name[0], a);
	rig_set(names->name[1], b);
}

void add_prepared_ipv4(void)
{
	add_address(LINK(0), ADDRESS_A, 24);
	add_address(LINK(1), ADDRESS_B, 24);
	link_at(LINK(0))->conf.accept_local = link_at(LINK(1))->conf.accept_local = 1;
}

const char *finding_names(void)
{
	static struct rig_text names;

	names = (struct rig_text){ "" };
	rig_foreach(finding, findings.list)
		rig_join(&names, " ", rig_finding_name(finding->id));
	return names.text;
}

const char *fix_of(const struct rig_finding *finding)
{
	static char *line;

	free(line);
	line = rig_fix_line(finding->fix);
	return line;
}

void random_seed(int seed)
{
	rig_teardown();
	rig_setup();
	random_state = (uint64_t)seed;
}

unsigned int random_below(unsigned int bound)
{
	random_state = random_state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (unsigned int)(random_state >> 33) % bound;
}

bool one_in(unsigned int chances)
{
	return !random_below(chances);
}

static struct rig_ipv4_conf random_conf(void)
{
	struct rig_ipv4_conf conf = { .accept_local = one_in(3) };

	conf.rp_filter = (int)random_below(3);
	conf.arp_filter = one_in(5);
	conf.arp_ignore = (int)random_below(4);
	return conf;
}

void add_random_ports(void)
{
	int count = 2 + (one_in(2) ? 0 : (int)random_below(5));

	add_ports(one_in(3) ? "siw" : "rxe", count);
	rig.host.all = random_conf();
	for (int n = 0; n < count; n++) {
		link_at(LINK(n))->conf = random_conf();
		for (int i = 0; i < 2; i++)
			if (one_in(2))
				add_address(
					LINK(n),
					rig_format("10.0.%u.%d", random_below(3), 10 * i + n + 1)
						.text,
					24);
		if (one_in(4))
			add_address(LINK(n), rig_format("fd00:%u::%d", random_below(2), n + 1).text,
				    64);
		if (one_in(8))
			*cli_append(rig.routes) =
				(struct rig_route){ ip_of(rig_format("10.0.0.%d", n + 1).text),
						    one_in(2) ? 32 : 25, RT_TABLE_MAIN,
						    .type = RIG_ROUTE_REJECT };
		if (one_in(12))
			add_default_route(LINK(n));
		if (one_in(12))
			port_at(n)->state = RIG_PORT_DOWN;
		if (one_in(5))
			rig_set(port_at(n)->physical_function, "0000:01:00.0");
	}
}
