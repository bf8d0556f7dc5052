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

static const char *break_host(enum rig_finding_id id)
{
	switch (id) {
	case RIG_NO_RDMA_DEVICE:
		rig.ports.count = 0;
		rig.host.soft_module_loaded[RIG_IWARP] = true;
		return "sudo fi_loopnic up --soft siw";
	case RIG_MODULE_MISSING:
		rig.host.has_rdma_cm = false;
		return "sudo modprobe rdma_ucm";
	case RIG_DEVICE_PERMISSION:
		rig.host.rdma_cm_denied = true;
		return "sudo chmod a+rw /dev/infiniband/uverbs* /dev/infiniband/rdma_cm";
	case RIG_PROVIDER_NOT_FOUND:
		rig.host.provider_found = false;
		rig_set(rig.host.provider_folder, "/my lab");
		return "export FI_PROVIDER_PATH='/my lab'";
	case RIG_BAD_SETTING:
		rig_set(rig.environment.provider, "ofi_loopnic");
		return "export FI_PROVIDER='verbs;ofi_loopnic'";
	case RIG_VERBS_FILTER:
		rig_set(rig.environment.variables, "FI_VERBS_IFACE=eth0");
		return "unset FI_VERBS_IFACE";
	case RIG_BAD_RECORD:
		rig.host.record_unreadable = true;
		return "sudo fi_loopnic down && sudo fi_loopnic up";
	case RIG_OTHER_NETNS:
		rig.host.other_netns = true;
		return "sudo nsenter --target 1 --net --mount";
	case RIG_PORT_IN_USE:
		*cli_append(rig.listeners) = (struct rig_listener){ "rxe0", 7471, { 42, "rping" } };
		return "";
	case RIG_MEMLOCK:
		rig.host.memlock = 65536;
		return "sudo prlimit --pid $$ --memlock=33554432";
	case RIG_CQ_LIMIT:
		rig.host.rxm_universe = 1024;
		rig.host.rxm_queue_entries = 256;
		port_at(0)->max_cqe = 32767;
		return "export FI_UNIVERSE_SIZE=64";
	default:
		return NULL;
	}
}

static void make_offloaded_iwarp(void)
{
	rig_foreach(port, rig.ports) {
		rig_set(port->driver, "cxgb4");
		port->transport = RIG_IWARP;
	}
}

static const char *break_ports(enum rig_finding_id id)
{
	struct rig_port *a = port_at(0), *b = port_at(1);

	switch (id) {
	case RIG_NO_USER_DRIVER:
		a->access = RIG_ACCESS_NO_DRIVER;
		return "sudo apt-get install --reinstall ibverbs-providers";
	case RIG_CM_DEAD:
		b->cm_dead = true;
		return "sudo rdma link delete rxe1 && sudo rdma link add rxe1 type rxe netdev eth1";
	case RIG_NO_LOOP:
		rig.ports.count = 1;
		return "sudo fi_loopnic up --soft rxe";
	case RIG_AMBIGUOUS_LOOP:
		add_ports("rxe", 1);
		return "sudo fi_loopnic up";
	case RIG_UPLINK:
		add_default_route(LINK(0));
		return "export FI_OFI_LOOPNIC_PORTS=rxe0,rxe1";
	case RIG_UNKNOWN_PORT:
		record_loop("rxe0", "rxe9");
		return "sudo fi_loopnic down && sudo fi_loopnic up";
	case RIG_SAME_PHYSICAL_PORT:
		rig_set(a->physical_function, "0000:01:00.0");
		rig_set(b->bus_device, "0000:01:00.0");
		return "";
	case RIG_NO_ROCE:
		a->raw_ethernet = a->switchdev = true;
		rig_set(a->bus_device, "0000:01:00.0");
		return "sudo devlink dev eswitch set pci/0000:01:00.0 mode legacy";
	case RIG_NO_SUBNET_MANAGER:
		a->transport = RIG_INFINIBAND;
		a->state = RIG_PORT_INIT;
		return "sudo opensm --daemon";
	case RIG_MIXED_TRANSPORT:
		rig_set(b->driver, "siw");
		b->transport = RIG_IWARP;
		return "sudo rdma link delete rxe1 && " UP_BY_NETDEVS " --soft rxe";
	case RIG_FLOW_CONTROL:
		a->flow_control = (struct rig_flow_control){ true, true, true };
		b->flow_control.is_known = true;
		return "sudo ethtool -A eth0 rx on tx on && sudo ethtool -A eth1 rx on tx on";
	case RIG_IWPMD:
		make_offloaded_iwarp();
		return "sudo systemctl start iwpmd";
	case RIG_IWARP_LINK_LOCAL:
		make_offloaded_iwarp();
		return UP;
	case RIG_DEFAULT_GID:
		*cli_append(rig.gids) =
			(struct rig_gid){ "rxe0", 0, ip_of("fe80::99"), LINK(0), true };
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

static const char *break_netdevs(enum rig_finding_id id)
{
	switch (id) {
	case RIG_PORT_IS_DOWN:
		link_at(LINK(1))->up = false;
		return "sudo ip link set eth1 up";
	case RIG_SAME_MAC:
		rig_set(link_at(LINK(1))->mac, link_at(LINK(0))->mac);
		return "sudo ip link set eth1 address 02:6c:6f:6f:70:03";
	case RIG_MTU_MISMATCH:
		link_at(LINK(1))->mtu = 9000;
		return "sudo ip link set eth1 mtu 1500";
	case RIG_BOND:
	case RIG_VRF:
		give_master(rig_finding_name(id));
		return "sudo ip link set eth0 nomaster && " RENEW_RXE0 " && " UP_BY_NETDEVS;
	case RIG_BRIDGE:
		give_master("bridge");
		return "sudo ip link set eth0 nomaster && " UP_BY_NETDEVS;
	case RIG_MACVLAN:
		add_link("upper", "macvlan", LINK(0))->passthrough = true;
		return "sudo ip link delete upper && " UP_BY_NETDEVS;
	case RIG_ARP_OFF:
		link_at(LINK(0))->no_arp = true;
		return "sudo ip link set eth0 arp on";
	case RIG_TRAFFIC_FILTER:
		*cli_append(rig.qdiscs) = (struct rig_qdisc){ LINK(0), "netem", TC_H_ROOT };
		link_at(LINK(0))->xdp = RIG_XDP_GENERIC;
		return "sudo tc qdisc del dev eth0 root && sudo ip link set eth0 xdpgeneric off";
	case RIG_NO_ADDRESS:
		rig.addrs.count = 1;
		return UP;
	default:
		return NULL;
	}
}

static void add_neighbour(int link, const char *ip, const char *mac)
{
	struct rig_neighbour *entry = cli_append(rig.neighbours);

	*entry = (struct rig_neighbour){ link, ip_of(ip), .permanent = true };
	rig_set(entry->mac, mac);
}

static const char *break_addresses(enum rig_finding_id id)
{
	add_prepared_ipv4();
	switch (id) {
	case RIG_SAME_PORT:
		add_address(LINK(0), "fd00::1", 64);
		add_address(LINK(1), "fd00::1", 64);
		return "sudo ip addr del fd00::1/64 dev eth0";
	case RIG_DUPLICATE_ADDRESS:
		add_address(add_link("other", "dummy", 0)->index, ADDRESS_A, 32);
		return "sudo ip addr del " ADDRESS_A "/32 dev other";
	case RIG_ACCEPT_LOCAL:
		link_at(LINK(0))->conf.accept_local = 0;
		return UP;
	case RIG_RP_FILTER:
		rig.host.all.rp_filter = RIG_RP_FILTER_STRICT;
		return UP;
	case RIG_ARP_FILTER:
		rig.host.all.arp_filter = 1;
		return UP;
	case RIG_ARP_IGNORE:
		rig.host.all.arp_ignore = RIG_ARP_IGNORE_ALL;
		return "sudo sysctl -w net.ipv4.conf.all.arp_ignore=1 && " UP;
	case RIG_BLOCKED_ROUTE:
		*cli_append(rig.routes) = (struct rig_route){ ip_of(ADDRESS_B), 32, RT_TABLE_MAIN,
							      .type = RIG_ROUTE_REJECT };
		return UP;
	case RIG_NO_PEER_ROUTE:
		rig.routes.count = 0;
		return UP;
	case RIG_LOCAL_ROUTE:
		add_address(LINK(0), "fd00::1", 64);
		add_address(LINK(1), "fd00::2", 64);
		return UP " --steer";
	case RIG_ADDRESS_IN_USE:
		add_neighbour(LINK(0), ADDRESS_B, "02:00:00:00:00:77");
		rig.neighbours.items->permanent = false;
		return "";
	case RIG_NAT_ALIAS:
		add_neighbour(LINK(0), "10.60.1.1", link_at(LINK(1))->mac);
		return "sudo ip neigh del 10.60.1.1 dev eth0 && sudo fi_loopnic up";
	case RIG_WRONG_NEIGHBOUR:
		add_neighbour(LINK(0), ADDRESS_B, "02:00:00:00:00:77");
		return "sudo ip neigh del " ADDRESS_B " dev eth0";
	default:
		return NULL;
	}
}

static const char *diagnose(enum rig_finding_id id)
{
	const char *(*const breakers[])(enum rig_finding_id) = { break_host, break_ports,
								 break_netdevs, break_addresses };
	struct rig_paths trials = { 0 };
	const char *fix = NULL;

	for (size_t i = 0; !fix && i < ARRAY_SIZE(breakers); i++)
		fix = breakers[i](id);
	ck_assert_int_eq(rig_diagnose(&rig, NULL, NULL, &trials, &findings), 0);
	free(trials.list.items);
	return fix;
}

static const char *connect_wrongly(enum rig_finding_id id)
{
	struct rig_request request = { .side = RIG_NO_SIDE,
				       .rank_side = RIG_NO_SIDE,
				       .families = RIG_ANY_FAMILY,
				       .format_families = RIG_ANY_FAMILY };
	struct rig_firewall firewall = { .known = true };
	struct rig_chain chain = { RIG_CHAIN_INET, "filter", "input" };
	struct rig_survey survey = { 4168, 1500, { 100, 100 }, { 9, 0 }, { 0, 1 } };
	struct rig_ip named = ip_of(ADDRESS_A), used = ip_of("fe80::1");
	struct rig_choice choice;

	switch (id) {
	case RIG_NOT_ON_LOOP:
		request.destination.ip = ip_of("192.0.2.1");
		rig_choose(&rig, &request, &choice, &findings);
		return "";
	case RIG_SIDE_CONFLICT:
		request.side = RIG_SIDE_B;
		request.device = "rxe0";
		rig_choose(&rig, &request, &choice, &findings);
		return "unset FI_OFI_LOOPNIC_SIDE";
	case RIG_LOOPBACK_SOURCE:
		request.source.localhost = true;
		rig_choose(&rig, &request, &choice, &findings);
		return "";
	case RIG_UNREADABLE_RIG:
		rig_report_unreadable(-EIO, &findings);
		return "";
	case RIG_LATE_PORT:
		rig_report_late_port("rxe1", &findings);
		return "";
	case RIG_REPLACED:
		rig_report_replaced(&named, &used, &findings);
		return "";
	case RIG_LIBFABRIC_TOO_OLD:
		ck_assert(rig_libfabric_serves(1 << 16 | 20, 1 << 16 | 22));
		ck_assert(!rig_libfabric_serves(1 << 16 | 22, 2 << 16));
		rig_report_old_libfabric(1 << 16 | 22, 2 << 16, "/new", NULL, &findings);
		return "export LD_LIBRARY_PATH=/new";
	case RIG_NO_DATAGRAMS:
		port_at(1)->number = 2;
		rig_choose_for_datagrams(&rig, &request, &choice, &findings);
		return "";
	case RIG_PATH_MTU:
	case RIG_PACKET_LOSS:
	case RIG_DAMAGED_DATA:
		rig_choose(&rig, &request, &choice, &findings);
		rig_check_survey(&rig, &choice.path, &survey, &findings);
		return id == RIG_PATH_MTU
			       ? "sudo ip link set eth0 mtu 1500 && sudo ip link set eth1 mtu 1500"
			       : "";
	case RIG_NO_ANSWER:
		firewall.chains.items = &chain;
		firewall.chains.count = 1;
		rig_choose(&rig, &request, &choice, &findings);
		rig_explain_no_answer(&rig, &choice.path, RIG_PROBES_ARRIVED, &firewall,
				      "no answer", &findings);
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
	struct work work = { .rig = rig, .dry_run = true };

	*cli_append(work.journal.changes.list) = change;
	ck_assert(work_undo(&work, 0, NULL, NULL));
	findings = work.findings;
	journal_close(&work.journal);
}

static const char *change_host(enum rig_finding_id id)
{
	struct plan plan = { .rig = &rig, .steer = true, .findings = &findings };

	switch (id) {
	case RIG_NO_PRIVILEGE:
		open_journal_without_privilege();
		return UP;
	case RIG_LEFT_ALONE:
		undo_overtaken_setting();
		return "sudo sysctl -w net/ipv4/conf/eth0/rp_filter=1";
	case RIG_NETWORK_MANAGER:
		link_at(LINK(1))->network_manager = true;
		ck_assert(plan_group(&plan, &(struct group){ "rxe0,rxe1", 2 }));
		free(plan.changes.list.items);
		return "sudo nmcli device set eth1 managed no && " UP;
	case RIG_CHANGE_FAILED:
		rig.rules.items[1].priority = 0;
		ck_assert(plan_group(&plan, &(struct group){ "rxe0,rxe1", 2 }) &&
			  !plan_finish(&plan));
		free(plan.changes.list.items);
		return "";
	default:
		return NULL;
	}
}

/* These need more than a snapshot. The test that is named has to be one that CI runs. */
static const char *const shown_elsewhere[RIG_FINDING_COUNT] = {
	[RIG_WRONG_COUNTER] = "unit/calibration.c",
	[RIG_NOT_CALIBRATED] = "unit/calibration.c",
	[RIG_IN_SERVICE] = "scenarios/switch/spared.sh",
	[RIG_TOO_FEW_BYTES] = "scenarios/advice/bounds.sh",
	[RIG_UNKNOWN_BYTES] = "scenarios/proof/company.sh",
	[RIG_SHARED_MEMORY] = "scenarios/verdict/windows.sh",
	[RIG_CALL_FAILED] = "scenarios/advice/calls.sh",
	[RIG_CANNOT_PIN] = "scenarios/pin/next_step.sh",
};

static void assert_is_named_in(const char *test, const char *name)
{
	static char text[1 << 16];
	ssize_t length =
		rig_read_file(rig_format(UNIT_DATA "/../%s", test).text, text, sizeof(text) - 1);

	ck_assert_msg(length > 0 && strstr(text, name) && !strstr(test, "slow/"),
		      "%s does not show %s in CI", test, name);
}

START_TEST(every_finding_is_shown_with_its_fix)
{
	const char *name = rig_finding_name(_i), *fix;

	if (shown_elsewhere[_i]) {
		assert_is_named_in(shown_elsewhere[_i], name);
		return;
	}
	add_ports("rxe", 2);
	fix = connect_wrongly(_i);
	fix = fix ? fix : change_host(_i);
	fix = fix ? fix : diagnose(_i);
	ck_assert_msg(fix, "no test shows %s", name);
	rig_foreach(finding, findings.list) {
		if (finding->id != (enum rig_finding_id)_i)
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
	tcase_add_loop_test(tests, every_finding_is_shown_with_its_fix, 0, RIG_FINDING_COUNT);
}
