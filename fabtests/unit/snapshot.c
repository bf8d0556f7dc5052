/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "unit.h"
#include "decide/path.h"
#include "host/probe.h"
#include "host/work.h"
#include "store/files.h"

static void load(const char *name)
{
	struct text error;

	snapshot_free(&snap);
	ck_assert_msg(snapshot_load(text_format(UNIT_DATA "/snapshots/%s.json", name).text, &snap,
				    &error),
		      "%s", error.text);
}

static const struct {
	const char *file, *findings, *words, *fix;
} hardware[] = {
	{ "mlx5-two-ports", "", NULL },
	{ "mlx5-socket-direct", "same-physical-port", "mlx5_0 (ens1f0) and mlx5_1 (ens2f0)" },
	{ "mlx5-virtual-function", "same-physical-port", "ens1f0v0" },
	{ "mlx5-lag", "bond", "(ens1f0, ens1f1) share its addresses" },
	{ "mlx5-lag", "bond", "queue_affinity",
	  "ens1f1 nomaster && sleep 5 && sudo fi_loopnic up" },
	{ "mlx5-roce-off", "no-roce", "switched off on mlx5_0",
	  "pci/0000:41:00.0 name enable_roce" },
	{ "mlx5-switchdev", "no-roce", "switchdev", "eswitch set pci/0000:41:00.0 mode legacy" },
	{ "mlx5-memlock", "memlock", "for each connection", "--memlock=unlimited" },
	{ "mlx5-roce-v1-gid", "", NULL },
	{ "mlx5-bridged", "", NULL },
	{ "mlx5-open-vswitch", "bridge", "openvswitch", "ovs-vsctl del-port ens1f0 && " },
	{ "mlx5-moved-netdev", "other-netns", "namespace server",
	  "ens1f1 netns $$ && sudo fi_loopnic up" },
	{ "ice-no-user-driver", "no-user-driver", "irdma0" },
	{ "irdma-link-local", "iwarp-link-local", "Offloaded", "up --ports irdma0,irdma1" },
	{ "bnxt-no-uverbs", "module-missing", "ib_uverbs" },
	{ "cxgb4-no-iwpmd", "iwpmd iwarp-link-local", "not running" },
	{ "infiniband-no-manager", "no-subnet-manager no-subnet-manager", "mlx5_0 (ib0)",
	  "--guid 0x0002c90300000001" },
};

START_TEST(absent_hardware_is_diagnosed_from_its_snapshot)
{
	struct paths trials = { 0 };

	load(hardware[_i].file);
	ck_assert_int_eq(diagnose_host(&snap, NULL, NULL, &trials, &findings), 0);
	ck_assert_str_eq(finding_names(), hardware[_i].findings);
	if (hardware[_i].words)
		ck_assert_ptr_nonnull(strstr(findings.list.items[0].message, hardware[_i].words));
	if (hardware[_i].fix)
		ck_assert_ptr_nonnull(strstr(fix_of(&findings.list.items[0]), hardware[_i].fix));
	free(trials.list.items);
}
END_TEST

/* In each, the netdevs 2 and 3 are the first functions of the two physical ports. */
static const char *const shared_ports[] = { "mlx5-socket-direct-two-ports",
					    "mlx5-functions-of-two-ports", "i40e-npar" };

START_TEST(the_functions_of_a_port_are_no_switch)
{
	struct probe probe = { 0 };

	load(shared_ports[_i]);
	list_foreach(port, snap.ports)
		probe_add(&probe, port->link);
	probe_choose_senders(&snap, &probe);
	/* Each hears all others: by the cable, or inside the card. */
	list_foreach(receiver, probe.links)
		list_foreach(sender, probe.links)
			probe_add_arrival(&probe, receiver->link, sender->link);

	probe_form_groups(&snap, &probe);
	list_foreach(link, probe.links) {
		ck_assert_uint_eq(link->heard.count, link->link <= 3);
		ck_assert_int_eq(!!link->group, link->link <= 3);
	}
	probe_free(&probe);
}
END_TEST

static const struct {
	const char *file, *findings;
} unpaired[] = {
	{ "mlx5-two-ports", "" },
	{ "infiniband-no-manager", "no-subnet-manager no-subnet-manager" },
	{ "mlx5-socket-direct", "same-physical-port" },
	{ "mlx5-lag", "bond" },
	{ "mlx5-switchdev", "no-roce" },
	{ "mlx5-bridged", "bridge" },
};

START_TEST(a_probe_that_pairs_nothing_is_explained)
{
	load(unpaired[_i].file);
	explain_unpaired(&snap, NULL, &findings);
	ck_assert_str_eq(finding_names(), unpaired[_i].findings);
}
END_TEST

static const struct {
	enum probe_result probes;
	bool is_root;
	const char *words;
} unanswered[] = {
	{ PROBES_ARRIVED, true, "does not pass the host's firewall" },
	{ PROBES_ARRIVED, false, "may drop neighbour discovery" },
	{ PROBES_UNKNOWN, false, "As root, doctor can" },
	{ PROBES_LOST, true, "Check the cable" },
};

START_TEST(a_silent_card_is_not_put_down_to_udp_port_4791)
{
	struct firewall firewall = { .known = unanswered[_i].is_root };
	struct path path;
	const char *message;

	load("mlx5-two-ports");
	ck_assert(!default_path(&snap, NULL, FAMILY_ANY, &path, &findings));
	explain_no_answer(&snap, &path, unanswered[_i].probes, &firewall, "no answer", &findings);
	ck_assert_str_eq(finding_names(), "no-answer");
	message = findings.list.items[0].message;
	ck_assert_msg(strstr(message, unanswered[_i].words) && !strstr(message, "4791"), "%s",
		      message);
	ck_assert(!strstr(message, "Check the cable") == (unanswered[_i].probes != PROBES_LOST));
}
END_TEST

START_TEST(up_warns_of_network_manager_only_where_it_adds_an_address)
{
	struct plan plan = { .snap = &snap, .findings = &findings };

	load("mlx5-network-manager");
	ck_assert(plan_group(&plan, &(struct group){ "mlx5_0,mlx5_1", 2 }));
	ck_assert_str_eq(finding_names(), "network-manager");
	ck_assert_int_eq(findings_worst(&findings), EFFECT_WARNS);

	findings_free(&findings);
	ck_assert(plan_group(&plan, &(struct group){ "mlx5_0,mlx5_1", 2 }));
	ck_assert_str_eq(finding_names(), "");
	free(plan.changes.list.items);
}
END_TEST

static char *text_of(const struct snapshot *source)
{
	json_t *document = snapshot_write(source);
	char *text;

	json_object_set_new(document, "format", json_integer(1));
	text = json_dumps(document, 0);
	json_decref(document);
	return text;
}

static struct text messages_of(const struct snapshot *source)
{
	struct paths trials = { 0 };
	struct text all = { "" };

	findings_free(&findings);
	diagnose_host(source, NULL, NULL, &trials, &findings);
	list_foreach(finding, findings.list)
		text_join(&all, " ", text_format("%.60s", finding->message).text);
	free(trials.list.items);
	return all;
}

START_TEST(a_snapshot_reads_back_as_it_was_written)
{
	for (int seed = 0; seed < SEEDS / 10; seed++) {
		struct text error, before, after;
		char *written, *again;
		struct snapshot copy;

		random_seed(seed);
		add_random_ports();
		written = text_of(&snap);
		ck_assert_msg(snapshot_parse(written, strlen(written), &copy, &error), "%s",
			      error.text);
		again = text_of(&copy);
		before = messages_of(&snap);
		after = messages_of(&copy);
		ck_assert_msg(!strcmp(written, again) && !strcmp(before.text, after.text),
			      "seed %d", seed);
		free(written);
		free(again);
		snapshot_free(&copy);
	}
}
END_TEST

#define HOST                                                                        \
	"\"host\": {\"has_uverbs\": true, \"has_rdma_cm\": true, \"memlock\": -1, " \
	"\"provider_found\": true}"

static const struct {
	const char *text, *words;
} broken[] = {
	{ "", "not JSON" },
	{ "{\"format\": 1,", "not JSON: line 1" },
	{ "\xff\xfe{", "UTF-16" },
	{ "[]", "no \"format\"" },
	{ "{\"format\": 2}", "format 2" },
	{ "{\"format\": 1, \"findings\": []}", "not a snapshot" },
	{ "\xef\xbb\xbf{\"format\": 1, " HOST "}", "\"ports\" must be a list" },
	{ "{\"format\": 1, " HOST ", \"ports\": [{\"device\": 7}]}",
	  "ports[0]: \"device\" must be" },
	{ "{\"format\": 1, " HOST ", \"ports\": [{\"device\": \"x\", \"port\": 1e10}]}",
	  "\"port\" must be" },
};

START_TEST(a_broken_snapshot_gets_a_clear_error)
{
	struct text error;
	struct snapshot parsed;

	ck_assert(!snapshot_parse(broken[_i].text, strlen(broken[_i].text), &parsed, &error));
	ck_assert_msg(strstr(error.text, broken[_i].words), "%s", error.text);
}
END_TEST

START_TEST(an_endless_file_is_refused_at_the_limit)
{
	struct text error;
	struct snapshot parsed;

	ck_assert(!snapshot_load("/dev/zero", &parsed, &error));
	ck_assert_str_eq(error.text, "it is larger than the limit of 16 MiB");
}
END_TEST

UNIT_GROUP(snapshot)
{
	tcase_add_loop_test(tests, absent_hardware_is_diagnosed_from_its_snapshot, 0,
			    ARRAY_SIZE(hardware));
	tcase_add_loop_test(tests, the_functions_of_a_port_are_no_switch, 0,
			    ARRAY_SIZE(shared_ports));
	tcase_add_loop_test(tests, a_probe_that_pairs_nothing_is_explained, 0,
			    ARRAY_SIZE(unpaired));
	tcase_add_loop_test(tests, a_silent_card_is_not_put_down_to_udp_port_4791, 0,
			    ARRAY_SIZE(unanswered));
	tcase_add_test(tests, up_warns_of_network_manager_only_where_it_adds_an_address);
	tcase_add_test(tests, a_snapshot_reads_back_as_it_was_written);
	tcase_add_loop_test(tests, a_broken_snapshot_gets_a_clear_error, 0, ARRAY_SIZE(broken));
	tcase_add_test(tests, an_endless_file_is_refused_at_the_limit);
}
