/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <linux/rtnetlink.h>

#include "unit.h"
#include "base/cli.h"
#include "host/change.h"

struct snapshot snap;
struct findings findings;

static uint64_t random_state;

void snapshot_setup(void)
{
	static const int families[] = { AF_INET, AF_INET6 };

	snap.host = (struct host){
		.has_uverbs = true,
		.has_rdma_cm = true,
		.provider_found = true,
		.distribution = "debian",
		.memlock = UNLIMITED,
	};
	add_link("lo", "", 0);
	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		*cli_append(snap.rules) = (struct rule){ families[i], 0, .target = RT_TABLE_LOCAL,
							 .protocol = RTPROT_KERNEL };
		*cli_append(snap.rules) =
			(struct rule){ families[i], 32766, .target = RT_TABLE_MAIN };
	}
}

void snapshot_teardown(void)
{
	snapshot_free(&snap);
	findings_free(&findings);
}

struct ip_addr ip_of(const char *text)
{
	struct ip_addr ip;

	if (!ip_parse(text, &ip))
		ck_abort_msg("%s is no address", text);
	return ip;
}

struct link *add_link(const char *name, const char *kind, int parent)
{
	struct link *link = cli_append(snap.links);

	*link = (struct link){ .index = (int)snap.links.count,
			       .parent = parent,
			       .mtu = 1500,
			       .up = true,
			       .carrier = true,
			       .ipv6 = true };
	text_set(link->name, name);
	text_set(link->kind, kind);
	text_set(link->mac, text_format("02:00:00:00:00:%02x", link->index).text);
	return link;
}

struct link *link_at(int index)
{
	return &snap.links.items[index - 1];
}

struct port *port_at(int n)
{
	list_foreach(port, snap.ports)
		if (port->link == LINK(n))
			return port;
	ck_abort_msg("there is no port %d", n);
	abort();
}

void add_address(int link, const char *ip, int prefix)
{
	struct change change = { CHANGE_ADDRESS, link, .to = ip_of(ip), .prefix = prefix };

	change_simulate(&snap, &change, false);
}

void add_port(const char *device, const char *driver)
{
	int n = (int)snap.ports.count;
	struct change change =
		change_on(CHANGE_SOFT_DEVICE, add_link(text_format("eth%d", n).text, "", 0));

	text_set(change.name, device);
	text_set(change.type, driver);
	change_simulate(&snap, &change, false);
	add_address(change.link, text_format("fe80::%d", n + 1).text, 64);
}

void add_ports(const char *driver, int count)
{
	for (int n = 0; n < count; n++)
		add_port(text_format("%s%zu", driver, snap.ports.count).text, driver);
}

void add_default_route(int link)
{
	*cli_append(snap.routes) =
		(struct route){ ip_of("0.0.0.0"), 0, RT_TABLE_MAIN, .link = link };
}

void record_loop(const char *a, const char *b)
{
	struct loop_names *names = cli_append(snap.saved_loops);

	text_set(names->name[0], a);
	text_set(names->name[1], b);
}

void add_prepared_ipv4(void)
{
	add_address(LINK(0), ADDRESS_A, 24);
	add_address(LINK(1), ADDRESS_B, 24);
	link_at(LINK(0))->conf.accept_local = link_at(LINK(1))->conf.accept_local = 1;
}

const char *finding_names(void)
{
	static struct text names;

	names = (struct text){ "" };
	list_foreach(finding, findings.list)
		text_join(&names, " ", finding_name(finding->id));
	return names.text;
}

const char *fix_of(const struct finding *finding)
{
	static char *line;

	free(line);
	line = fix_line(finding->fix);
	return line;
}

void random_seed(int seed)
{
	snapshot_teardown();
	snapshot_setup();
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

static struct ipv4_conf random_conf(void)
{
	struct ipv4_conf conf = { .accept_local = one_in(3) };

	conf.rp_filter = (int)random_below(3);
	conf.arp_filter = one_in(5);
	conf.arp_ignore = (int)random_below(4);
	return conf;
}

void add_random_ports(void)
{
	int count = 2 + (one_in(2) ? 0 : (int)random_below(5));

	add_ports(one_in(3) ? "siw" : "rxe", count);
	snap.host.all = random_conf();
	for (int n = 0; n < count; n++) {
		link_at(LINK(n))->conf = random_conf();
		for (int i = 0; i < 2; i++)
			if (one_in(2))
				add_address(
					LINK(n),
					text_format("10.0.%u.%d", random_below(3), 10 * i + n + 1)
						.text,
					24);
		if (one_in(4))
			add_address(LINK(n),
				    text_format("fd00:%u::%d", random_below(2), n + 1).text, 64);
		if (one_in(8))
			*cli_append(snap.routes) =
				(struct route){ ip_of(text_format("10.0.0.%d", n + 1).text),
						one_in(2) ? 32 : 25, RT_TABLE_MAIN,
						.type = ROUTE_REJECT };
		if (one_in(12))
			add_default_route(LINK(n));
		if (one_in(12))
			port_at(n)->state = STATE_DOWN;
		if (one_in(5))
			text_set(port_at(n)->physical_function, "0000:01:00.0");
	}
}
