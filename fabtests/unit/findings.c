/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Every finding, with its fix. One that has no case here fails the test. */
#include <errno.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "unit.h"
#include "base/cli.h"
#include "decide/checks.h"
#include "decide/environment.h"
#include "host/work.h"
#include "observe/observe.h"

#define UP "sudo fi_loopnic up --ports rxe0,rxe1"
#define UP_BY_NETDEVS "sudo fi_loopnic up --ports eth0,eth1"

/* Each of these breaks a healthy pair of rxe ports and returns the right fix, or returns NULL. */

static const char *break_host(enum finding_id id)
{
	switch (id) {
	case FINDING_NO_RDMA_DEVICE:
		snap.ports.count = 0;
		snap.host.soft_module_loaded[TRANSPORT_IWARP] = true;
		return "sudo fi_loopnic up --soft siw";
	case FINDING_MODULE_MISSING:
		snap.host.has_rdma_cm = false;
		return "sudo modprobe rdma_ucm";
	case FINDING_DEVICE_PERMISSION:
		snap.host.rdma_cm_denied = true;
		return "sudo chmod a+rw /dev/infiniband/uverbs* /dev/infiniband/rdma_cm";
	case FINDING_PROVIDER_NOT_FOUND:
		snap.host.provider_found = false;
		text_set(snap.host.provider_folder, "/my lab");
		return "export FI_PROVIDER_PATH='/my lab'";
	case FINDING_BAD_SETTING:
		text_set(snap.environment.provider, "ofi_loopnic");
		return "export FI_PROVIDER='verbs;ofi_loopnic'";
	case FINDING_VERBS_FILTER:
		text_set(snap.environment.variables, "FI_VERBS_IFACE=eth0");
		return "unset FI_VERBS_IFACE";
	case FINDING_BAD_RECORD:
		snap.host.saved_loops_unreadable = true;
		return "sudo fi_loopnic down && sudo fi_loopnic up";
	case FINDING_OTHER_NETNS:
		snap.host.other_netns = true;
		return "sudo nsenter --target 1 --net --mount";
	case FINDING_PORT_IN_USE:
		*cli_append(snap.listeners) = (struct listener){ "rxe0", 7471, { 42, "rping" } };
		return "";
	case FINDING_MEMLOCK:
		snap.host.memlock = 65536;
		return "sudo prlimit --pid $$ --memlock=33554432";
	case FINDING_CQ_LIMIT:
		snap.host.rxm_universe = 1024;
		snap.host.rxm_queue_entries = 256;
		port_at(0)->max_cqe = 32767;
		return "export FI_UNIVERSE_SIZE=64";
	default:
		return NULL;
	}
}

static void make_offloaded_iwarp(void)
{
	list_foreach(port, snap.ports) {
		text_set(port->driver, "cxgb4");
		port->transport = TRANSPORT_IWARP;
	}
}

static const char *break_ports(enum finding_id id)
{
	struct port *a = port_at(0), *b = port_at(1);

	switch (id) {
	case FINDING_NO_USER_DRIVER:
		a->access = ACCESS_NO_DRIVER;
		return "sudo apt-get install --reinstall ibverbs-providers";
	case FINDING_CM_DEAD:
		b->cm_dead = true;
		return "sudo rdma link delete rxe1 && sudo rdma link add rxe1 type rxe netdev eth1";
	case FINDING_NO_LOOP:
		snap.ports.count = 1;
		return "sudo fi_loopnic up --soft rxe";
	case FINDING_AMBIGUOUS_LOOP:
		add_ports("rxe", 1);
		return "sudo fi_loopnic up";
	case FINDING_UPLINK:
		add_default_route(LINK(0));
		return "export FI_OFI_LOOPNIC_PORTS=rxe0,rxe1";
	case FINDING_UNKNOWN_PORT:
		record_loop("rxe0", "rxe9");
		return "sudo fi_loopnic down && sudo fi_loopnic up";
	case FINDING_SAME_PHYSICAL_PORT:
		text_set(a->physical_function, "0000:01:00.0");
		text_set(b->bus_device, "0000:01:00.0");
		return "";
	case FINDING_NO_ROCE:
		a->raw_ethernet = a->switchdev = true;
		text_set(a->bus_device, "0000:01:00.0");
		return "sudo devlink dev eswitch set pci/0000:01:00.0 mode legacy";
	case FINDING_NO_SUBNET_MANAGER:
		a->transport = TRANSPORT_INFINIBAND;
		a->state = STATE_INIT;
		return "sudo opensm --daemon";
	case FINDING_MIXED_TRANSPORT:
		text_set(b->driver, "siw");
		b->transport = TRANSPORT_IWARP;
		return "sudo rdma link delete rxe1 && " UP_BY_NETDEVS " --soft rxe";
	case FINDING_FLOW_CONTROL:
		a->flow_control = (struct flow_control){ true, true, true };
		b->flow_control.is_known = true;
		return "sudo ethtool -A eth0 rx on tx on && sudo ethtool -A eth1 rx on tx on";
	case FINDING_IWPMD:
		make_offloaded_iwarp();
		return "sudo systemctl start iwpmd";
	case FINDING_IWARP_LINK_LOCAL:
		make_offloaded_iwarp();
		return UP;
	case FINDING_DEFAULT_GID:
		*cli_append(snap.gids) =
			(struct gid){ "rxe0", 0, ip_of("fe80::99"), LINK(0), true };
		return "sudo ip addr add fe80::99/64 dev eth0 nodad";
	default:
		return NULL;
	}
}

static void give_master(const char *kind)
{
	int master = add_link("upper", kind, 0)->index;

	link_at(LINK(0))->master = master;
}

#define RENEW_RXE0 "sudo rdma link delete rxe0 && sudo rdma link add rxe0 type rxe netdev eth0"

static const char *break_netdevs(enum finding_id id)
{
	switch (id) {
	case FINDING_PORT_DOWN:
		link_at(LINK(1))->up = false;
		return "sudo ip link set eth1 up";
	case FINDING_SAME_MAC:
		text_set(link_at(LINK(1))->mac, link_at(LINK(0))->mac);
		return "sudo ip link set eth1 address 02:6c:6f:6f:70:03";
	case FINDING_MTU_MISMATCH:
		link_at(LINK(1))->mtu = 9000;
		return "sudo ip link set eth1 mtu 1500";
	case FINDING_BOND:
	case FINDING_VRF:
		give_master(finding_name(id));
		return "sudo ip link set eth0 nomaster && " RENEW_RXE0 " && " UP_BY_NETDEVS;
	case FINDING_BRIDGE:
		give_master("bridge");
		return "sudo ip link set eth0 nomaster && " UP_BY_NETDEVS;
	case FINDING_MACVLAN:
		add_link("upper", "macvlan", LINK(0))->passthrough = true;
		return "sudo ip link delete upper && " UP_BY_NETDEVS;
	case FINDING_ARP_OFF:
		link_at(LINK(0))->no_arp = true;
		return "sudo ip link set eth0 arp on";
	case FINDING_TRAFFIC_FILTER:
		*cli_append(snap.qdiscs) = (struct qdisc){ LINK(0), "netem", TC_H_ROOT };
		link_at(LINK(0))->xdp = XDP_MODE_GENERIC;
		return "sudo tc qdisc del dev eth0 root && sudo ip link set eth0 xdpgeneric off";
	case FINDING_NO_ADDRESS:
		snap.addrs.count = 1;
		return UP;
	default:
		return NULL;
	}
}

static void add_neighbour(int link, const char *ip, const char *mac)
{
	struct neighbour *entry = cli_append(snap.neighbours);

	*entry = (struct neighbour){ link, ip_of(ip), .permanent = true };
	text_set(entry->mac, mac);
}

static const char *break_addresses(enum finding_id id)
{
	add_prepared_ipv4();
	switch (id) {
	case FINDING_SAME_PORT:
		add_address(LINK(0), "fd00::1", 64);
		add_address(LINK(1), "fd00::1", 64);
		return "sudo ip addr del fd00::1/64 dev eth0";
	case FINDING_DUPLICATE_ADDRESS:
		add_address(add_link("other", "dummy", 0)->index, ADDRESS_A, 32);
		return "sudo ip addr del " ADDRESS_A "/32 dev other";
	case FINDING_ACCEPT_LOCAL:
		link_at(LINK(0))->conf.accept_local = 0;
		return UP;
	case FINDING_RP_FILTER:
		snap.host.all.rp_filter = RP_FILTER_STRICT;
		return UP;
	case FINDING_ARP_FILTER:
		snap.host.all.arp_filter = 1;
		return UP;
	case FINDING_ARP_IGNORE:
		snap.host.all.arp_ignore = ARP_IGNORE_ALL;
		return "sudo sysctl -w net.ipv4.conf.all.arp_ignore=1 && " UP;
	case FINDING_BLOCKED_ROUTE:
		*cli_append(snap.routes) =
			(struct route){ ip_of(ADDRESS_B), 32, RT_TABLE_MAIN, .type = ROUTE_REJECT };
		return UP;
	case FINDING_NO_PEER_ROUTE:
		snap.routes.count = 0;
		return UP;
	case FINDING_LOCAL_ROUTE:
		add_address(LINK(0), "fd00::1", 64);
		add_address(LINK(1), "fd00::2", 64);
		return UP " --steer";
	case FINDING_ADDRESS_IN_USE:
		add_neighbour(LINK(0), ADDRESS_B, "02:00:00:00:00:77");
		snap.neighbours.items->permanent = false;
		return "";
	case FINDING_NAT_ALIAS:
		add_neighbour(LINK(0), "10.60.1.1", link_at(LINK(1))->mac);
		return "sudo ip neigh del 10.60.1.1 dev eth0 && sudo fi_loopnic up";
	case FINDING_WRONG_NEIGHBOUR:
		add_neighbour(LINK(0), ADDRESS_B, "02:00:00:00:00:77");
		return "sudo ip neigh del " ADDRESS_B " dev eth0";
	default:
		return NULL;
	}
}

static const char *diagnose(enum finding_id id)
{
	const char *(*const breakers[])(enum finding_id) = { break_host, break_ports, break_netdevs,
							     break_addresses };
	struct paths trials = { 0 };
	const char *fix = NULL;

	for (size_t i = 0; !fix && i < ARRAY_SIZE(breakers); i++)
		fix = breakers[i](id);
	ck_assert_int_eq(diagnose_host(&snap, NULL, NULL, &trials, &findings), 0);
	free(trials.list.items);
	return fix;
}

static const char *connect_wrongly(enum finding_id id)
{
	struct path_request request = { .side = NO_SIDE,
					.rank_side = NO_SIDE,
					.families = FAMILY_ANY,
					.format_families = FAMILY_ANY };
	struct firewall firewall = { .known = true };
	struct chain chain = { CHAIN_INET, "filter", "input" };
	struct path_survey survey = { 4168, 1500, { 100, 100 }, { 9, 0 }, { 0, 1 } };
	struct ip_addr named = ip_of(ADDRESS_A), used = ip_of("fe80::1");
	struct path_choice choice;

	switch (id) {
	case FINDING_NOT_ON_LOOP:
		request.destination.ip = ip_of("192.0.2.1");
		choose_path(&snap, &request, &choice, &findings);
		return "";
	case FINDING_SIDE_CONFLICT:
		request.side = SIDE_B;
		request.device = "rxe0";
		choose_path(&snap, &request, &choice, &findings);
		return "unset FI_OFI_LOOPNIC_SIDE";
	case FINDING_LOOPBACK_SOURCE:
		request.source.localhost = true;
		choose_path(&snap, &request, &choice, &findings);
		return "";
	case FINDING_UNREADABLE_HOST:
		report_unreadable(-EIO, &findings);
		return "";
	case FINDING_LATE_PORT:
		report_late_port("rxe1", &findings);
		return "";
	case FINDING_REPLACED:
		report_replaced(&named, &used, &findings);
		return "";
	case FINDING_LIBFABRIC_TOO_OLD:
		ck_assert(libfabric_serves(1 << 16 | 20, 1 << 16 | 22));
		ck_assert(!libfabric_serves(1 << 16 | 22, 2 << 16));
		report_old_libfabric(1 << 16 | 22, 2 << 16, "/new", NULL, &findings);
		return "export LD_LIBRARY_PATH=/new";
	case FINDING_NO_DATAGRAMS:
		port_at(1)->number = 2;
		choose_for_datagrams(&snap, &request, &choice, &findings);
		return "";
	case FINDING_PATH_MTU:
	case FINDING_PACKET_LOSS:
	case FINDING_DAMAGED_DATA:
		choose_path(&snap, &request, &choice, &findings);
		check_survey(&snap, &choice.path, &survey, &findings);
		return id == FINDING_PATH_MTU
			       ? "sudo ip link set eth0 mtu 1500 && sudo ip link set eth1 mtu 1500"
			       : "";
	case FINDING_NO_ANSWER:
		firewall.chains.items = &chain;
		firewall.chains.count = 1;
		choose_path(&snap, &request, &choice, &findings);
		explain_no_answer(&snap, &choice.path, PROBES_ARRIVED, &firewall, "no answer",
				  &findings);
		return "sudo nft insert rule inet filter input iif eth0 accept && "
		       "sudo nft insert rule inet filter input iif eth1 accept";
	default:
		return NULL;
	}
}

static void open_journal_without_privilege(void)
{
	static const struct cli_command up = { .name = "up" };
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };
	struct journal journal = { 0 };

	ck_assert_int_eq(syscall(SYS_capset, &header, none), 0);
	cli.command = &up;
	cli.ports = "rxe0,rxe1";
	ck_assert(!journal_open(&journal, &findings));
}

static void undo_overtaken_setting(void)
{
	struct change change = { CHANGE_SYSCTL, LINK(0),     "eth0",
				 "rp_filter",	.before = 1, .after = 2 };
	struct work work = { .snap = snap, .dry_run = true };

	*cli_append(work.journal.changes.list) = change;
	ck_assert(work_undo(&work, 0, NULL, NULL));
	findings = work.findings;
	journal_close(&work.journal);
}

static const char *change_host(enum finding_id id)
{
	struct plan plan = { .snap = &snap, .steer = true, .findings = &findings };

	switch (id) {
	case FINDING_NO_PRIVILEGE:
		open_journal_without_privilege();
		return UP;
	case FINDING_LEFT_ALONE:
		undo_overtaken_setting();
		return "sudo sysctl -w net/ipv4/conf/eth0/rp_filter=1";
	case FINDING_NETWORK_MANAGER:
		link_at(LINK(1))->network_manager = true;
		ck_assert(plan_group(&plan, &(struct group){ "rxe0,rxe1", 2 }));
		free(plan.changes.list.items);
		return "sudo nmcli device set eth1 managed no && " UP;
	case FINDING_CHANGE_FAILED:
		snap.rules.items[1].priority = 0;
		ck_assert(plan_group(&plan, &(struct group){ "rxe0,rxe1", 2 }) &&
			  !plan_finish(&plan));
		free(plan.changes.list.items);
		return "";
	default:
		return NULL;
	}
}

/* These need more than a snapshot. The test that is named has to be one that CI runs. */
static const char *const shown_elsewhere[FINDING_IDS] = {
	[FINDING_WRONG_COUNTER] = "unit/calibration.c",
	[FINDING_NOT_CALIBRATED] = "unit/calibration.c",
	[FINDING_IN_SERVICE] = "scenarios/switch/spared.sh",
	[FINDING_TOO_FEW_BYTES] = "scenarios/advice/bounds.sh",
	[FINDING_UNKNOWN_BYTES] = "scenarios/proof/company.sh",
	[FINDING_SHARED_MEMORY] = "scenarios/verdict/windows.sh",
	[FINDING_CALL_FAILED] = "scenarios/advice/calls.sh",
	[FINDING_CANNOT_PIN] = "scenarios/pin/next_step.sh",
};

static void assert_is_named_in(const char *test, const char *name)
{
	static char text[1 << 16];
	ssize_t length =
		read_file(text_format(UNIT_DATA "/../%s", test).text, text, sizeof(text) - 1);

	ck_assert_msg(length > 0 && strstr(text, name) && !strstr(test, "slow/"),
		      "%s does not show %s in CI", test, name);
}

START_TEST(every_finding_is_shown_with_its_fix)
{
	const char *name = finding_name(_i), *fix;

	if (shown_elsewhere[_i]) {
		assert_is_named_in(shown_elsewhere[_i], name);
		return;
	}
	add_ports("rxe", 2);
	fix = connect_wrongly(_i);
	fix = fix ? fix : change_host(_i);
	fix = fix ? fix : diagnose(_i);
	ck_assert_msg(fix, "no test shows %s", name);
	list_foreach(finding, findings.list) {
		if (finding->id != (enum finding_id)_i)
			continue;
		ck_assert_str_eq(fix_of(finding), fix);
		assert_leads_onward(finding);
		return;
	}
	ck_abort_msg("found \"%s\", but not %s", finding_names(), name);
}
END_TEST

UNIT_GROUP(findings)
{
	tcase_add_loop_test(tests, every_finding_is_shown_with_its_fix, 0, FINDING_IDS);
}
