/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "decide/environment.h"

#include <stdio.h>

#include "unit.h"
#include "observe/observe.h"
#include "place/place.h"

static const struct {
	const char *value, *complaint;
} provider_lists[] = {
	{ "" },
	{ "verbs,tcp" },
	{ "^ofi_loopnic,tcp" },
	{ "verbs;ofi_loopnic" },
	{ "VERBS;OFI_RXM;OFI_LOOPNIC" },
	{ "verbs;ofi_loopnic,verbs;ofi_rxm;ofi_loopnic," },
	{ "verbs;ofi_loopnic,off_coll,ofi_rxm" },
	{ "verbs,ofi_loopnic", "another provider" },
	{ "verbs;ofi_loopnic,verbs", "another provider" },
	{ "tcp,verbs;ofi_loopnic", "another provider" },
	{ "verbs;ofi_loopnic,verbs;ofi_rxm", "another provider" },
	{ "ofi_loopnic", "no provider" },
	{ "ofi_loopnic;verbs", "no provider" },
	{ "verbs;ofi_loopnic;ofi_rxm", "no provider" },
	{ "verbs; ofi_loopnic", "no provider" },
	{ "tcp;ofi_loopnic", "no provider" },
};

static const struct finding *only_finding(const char *name)
{
	ck_assert_str_eq(finding_names(), name);
	return findings.list.items;
}

START_TEST(a_provider_list_is_a_bad_setting_if_it_names_the_layer_and_can_miss_it)
{
	const char *complaint = provider_lists[_i].complaint;

	add_ports("rxe", 2);
	text_set(snap.environment.provider, provider_lists[_i].value);
	ck_assert_int_eq(check_environment(&snap, &findings),
			 complaint ? EFFECT_FAILS : EFFECT_FINE);
	if (complaint) {
		ck_assert_ptr_nonnull(strstr(only_finding("bad-setting")->message, complaint));
		ck_assert_str_eq(fix_of(findings.list.items),
				 "export FI_PROVIDER='verbs;ofi_loopnic'");
	}
}
END_TEST

/* The ports are rxe0 to rxe10, on eth0 to eth10; eth0 carries the VLAN lab. */
static const struct {
	const char *variables;
	int major, minor;
	const char *visible; /* of ports 0, 1 and 10 */
} filter_cases[] = {
	{ "FI_VERBS_IFACE=", 1, 17, "yyy" },
	{ "FI_VERBS_IFACE=eth", 1, 17, "yyy" },
	{ "FI_VERBS_IFACE=ETH", 1, 17, "nnn" },
	{ "FI_VERBS_IFACE=eth1", 1, 17, "nyn" },
	{ "FI_VERBS_IFACE=lab", 1, 17, "ynn" },
	{ "FI_VERBS_IFACE=eth0,eth1", 2, 5, "nnn" },
	{ "FI_VERBS_IFACE=eth0,eth1", 2, 6, "yyn" },
	{ "FI_VERBS_DEVICE_NAME=RXE1", 1, 17, "nyy" },
	{ "FI_VERBS_DEVICE_NAME=mlx5,rxe0", 3, 0, "ynn" },
	{ "FI_VERBS_DEVICE_NAME=rxe1 FI_VERBS_IFACE=eth10", 1, 17, "nny" },
	{ "FI_VERBS_IFACE_OLD=ib0 FI_VERBS_GID_IDX=0xff FI_VERBS_TX_SIZE=many", 1, 17, "yyy" },
	{ "FI_VERBS_GID_IDX=256", 1, 17, "nnn" },
	{ "FI_VERBS_CQREAD_BUNCH_SIZE=many", 1, 17, "nnn" },
};

START_TEST(variables_hide_the_ports_that_verbs_would_drop)
{
	static const int ports[] = { 0, 1, 10 };

	add_ports("rxe", 11);
	add_link("lab", "vlan", LINK(0));
	text_set(snap.environment.variables, filter_cases[_i].variables);
	snap.environment.libfabric_major = filter_cases[_i].major;
	snap.environment.libfabric_minor = filter_cases[_i].minor;
	for (size_t n = 0; n < ARRAY_SIZE(ports); n++)
		ck_assert_int_eq(check_port_environment(&snap, port_at(ports[n]), NULL),
				 filter_cases[_i].visible[n] == 'y' ? EFFECT_FINE : EFFECT_FAILS);
}
END_TEST

START_TEST(a_filter_that_leaves_a_pair_is_a_fault_of_the_other_ports_alone)
{
	add_ports("rxe", 11);
	text_set(snap.environment.variables, "FI_VERBS_DEVICE_NAME=rxe1");
	ck_assert_int_eq(check_environment(&snap, &findings), EFFECT_FINE);

	text_set(snap.environment.variables, "FI_VERBS_DEVICE_NAME=rxe10");
	ck_assert_int_eq(check_environment(&snap, &findings), EFFECT_FAILS);
	ck_assert_int_eq(check_port_environment(&snap, port_at(0), &findings), EFFECT_FAILS);
	ck_assert_str_eq(fix_of(only_finding("verbs-filter")), "unset FI_VERBS_DEVICE_NAME");
}
END_TEST

START_TEST(a_setting_from_the_file_is_fixed_in_the_file)
{
	add_ports("rxe", 2);
	snap.environment = (struct environment){ .provider = "ofi_loopnic",
						 .variables = "FI_VERBS_IFACE=ib0",
						 .file = "/my lab/libfabric.conf",
						 .from_file = "FI_VERBS_IFACE FI_PROVIDER" };
	check_environment(&snap, &findings);
	ck_assert_uint_eq(findings.list.count, 2);
	ck_assert_str_eq(fix_of(&findings.list.items[0]),
			 "sudo sed -i 's/^FI_PROVIDER=.*/FI_PROVIDER=verbs;ofi_loopnic/' "
			 "'/my lab/libfabric.conf'");
	ck_assert_str_eq(fix_of(&findings.list.items[1]),
			 "sudo sed -i '/^FI_VERBS_IFACE=/d' '/my lab/libfabric.conf'");
}
END_TEST

START_TEST(rxm_queue_sizes_are_a_fault_only_below_what_the_program_asks)
{
	text_set(snap.environment.variables, "FI_OFI_RXM_TX_SIZE=0 FI_OFI_RXM_RX_SIZE=16");
	ck_assert_int_eq(check_rxm_queues(&snap.environment, 99, 16, &findings), EFFECT_FINE);
	ck_assert_int_eq(check_rxm_queues(&snap.environment, 99, 17, &findings), EFFECT_FAILS);
	ck_assert_str_eq(fix_of(only_finding("verbs-filter")), "unset FI_OFI_RXM_RX_SIZE");
}
END_TEST

START_TEST(only_the_variables_of_the_providers_in_use_are_suspected)
{
	ck_assert_int_eq(suspect_variables(&snap.environment, "rxe0", true, NULL), EFFECT_FINE);
	text_set(snap.environment.variables, "FI_OFI_RXM_USE_SRX=1");
	ck_assert_int_eq(suspect_variables(&snap.environment, "rxe0", false, NULL), EFFECT_FINE);

	text_set(snap.environment.variables, "FI_OFI_RXM_USE_SRX=1 FI_VERBS_GID_IDX=9");
	suspect_variables(&snap.environment, "rxe0", true, &findings);
	ck_assert_str_eq(fix_of(only_finding("verbs-filter")),
			 "unset FI_OFI_RXM_USE_SRX; unset FI_VERBS_GID_IDX");
}
END_TEST

START_TEST(observing_keeps_whole_variables_of_verbs_and_rxm)
{
	char long_value[sizeof(snap.environment.variables)] = "";

	memset(long_value, 'x', sizeof(long_value) - 1);
	clearenv();
	setenv("FI_VERBS_IFACE", "eth0 eth1", 1);
	setenv("FI_VERBS_XRCD_FILENAME", long_value, 1);
	setenv("FI_PROVIDER_PATH", "/opt", 1);
	setenv("FI_PROVIDER", "verbs", 1);
	setenv("FI_OFI_RXM_TX_SIZE", "4", 1);
	observe_environment(&snap.environment);
	ck_assert_str_eq(snap.environment.provider, "verbs");
	ck_assert_ptr_nonnull(strstr(snap.environment.variables,
				     "FI_VERBS_IFACE=eth0?eth1 FI_OFI_RXM_TX_SIZE=4"));
}
END_TEST

static void use_file(const char *text)
{
	FILE *file = tmpfile();

	clearenv();
	/* So that the installed libfabric's file is not loaded later. */
	get_setting("FI_PROVIDER");
	fputs(text, file);
	fflush(file);
	load_settings_file(text_format("/proc/self/fd/%d", fileno(file)).text);
	fclose(file);
}

START_TEST(the_environment_comes_before_the_first_line_of_the_file)
{
	use_file("# "
		 "FI_A=comment\nFI_A\nFI_AB=longer\nFI_A=first=1\nFI_A=second\nFI_B=file\nFI_C="
		 "last");
	setenv("FI_B", "", 1);
	ck_assert_str_eq(get_setting("FI_A"), "first=1");
	ck_assert_str_eq(get_setting("FI_B"), "");
	ck_assert_str_eq(get_setting("FI_C"), "last");
	ck_assert_ptr_null(get_setting("FI_D"));
}
END_TEST

START_TEST(a_preferred_file_yields_only_to_what_the_tool_sets)
{
	use_file("FI_PREFER_SYSCONFIG=yes\nFI_VERBS_IFACE=file\nFI_VERBS_IFACE=later\nFI_B=file\n");
	setenv("FI_VERBS_IFACE", "environment", 1);
	setenv("FI_B", "environment", 1);
	ck_assert_str_eq(get_setting("FI_B"), "file");

	put_setting("FI_B", "tool");
	ck_assert_str_eq(get_setting("FI_B"), "tool");
	observe_environment(&snap.environment);
	ck_assert_str_eq(snap.environment.variables, "FI_VERBS_IFACE=file");
	ck_assert_str_eq(snap.environment.from_file, "FI_VERBS_IFACE");
}
END_TEST

START_TEST(the_loop_and_the_sizes_of_rxm_are_read_from_the_file)
{
	struct path_request request;

	use_file("FI_OFI_LOOPNIC_PORTS=eth2,eth3\nFI_OFI_LOOPNIC_SIDE=b\n"
		 "FI_OFI_RXM_BUFFER_SIZE=0x100\nFI_UNIVERSE_SIZE=8\n");
	ck_assert(read_settings(&request));
	ck_assert_str_eq(request.ports, "eth2,eth3");
	ck_assert_int_eq(request.side, SIDE_B);
	observe_limits(&snap.host);
	ck_assert_int_eq(snap.host.rxm_buffer_size, 256);
	ck_assert_int_eq(snap.host.rxm_universe, 8);
}
END_TEST

UNIT_GROUP(environment)
{
	tcase_add_loop_test(tests,
			    a_provider_list_is_a_bad_setting_if_it_names_the_layer_and_can_miss_it,
			    0, ARRAY_SIZE(provider_lists));
	tcase_add_loop_test(tests, variables_hide_the_ports_that_verbs_would_drop, 0,
			    ARRAY_SIZE(filter_cases));
	tcase_add_test(tests, a_filter_that_leaves_a_pair_is_a_fault_of_the_other_ports_alone);
	tcase_add_test(tests, a_setting_from_the_file_is_fixed_in_the_file);
	tcase_add_test(tests, rxm_queue_sizes_are_a_fault_only_below_what_the_program_asks);
	tcase_add_test(tests, only_the_variables_of_the_providers_in_use_are_suspected);
	tcase_add_test(tests, observing_keeps_whole_variables_of_verbs_and_rxm);
	tcase_add_test(tests, the_environment_comes_before_the_first_line_of_the_file);
	tcase_add_test(tests, a_preferred_file_yields_only_to_what_the_tool_sets);
	tcase_add_test(tests, the_loop_and_the_sizes_of_rxm_are_read_from_the_file);
}
