/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* No advice repeats the command or a setting that is in force, and none leads back. */
#include "evidence.h"
#include "base/cli.h"
#include "decide/checks.h"
#include "report/report.h"

/* run, test and calibrate may lead to doctor, and doctor to up and list. Nothing leads the other
 * way. */
void assert_leads_onward(const struct finding *finding)
{
	static const char *const earlier[] = { "fi_loopnic run", "fi_loopnic test",
					       "fi_loopnic calibrate" };
	const char *fix = fix_of(finding), *doctor = strstr(fix, "fi_loopnic doctor");

	for (size_t i = 0; i < ARRAY_SIZE(earlier); i++)
		ck_assert_msg(!strstr(fix, earlier[i]), "%s leads back: %s", finding->message, fix);
	ck_assert_msg(!doctor || strstr(fix, "sudo fi_loopnic doctor"),
		      "doctor leads to itself: %s", fix);
}

START_TEST(doctors_fixes_lead_onward_and_end_with_up)
{
	for (int seed = 0; seed < SEEDS; seed++) {
		struct paths trials = { 0 };
		bool has_had_up = false;

		random_seed(seed);
		add_random_ports();
		ck_assert_int_eq(diagnose_host(&snap, NULL, NULL, &trials, &findings), 0);
		free(trials.list.items);
		list_foreach(finding, findings.list) {
			bool has_up = strstr(fix_of(finding), "fi_loopnic up");

			assert_leads_onward(finding);
			ck_assert_msg(has_up || !has_had_up, "seed %d: up would fail first", seed);
			has_had_up = has_up;
		}
	}
}
END_TEST

/* Whether @step brings @words into force, which must not be so already. */
static bool brings(const char *step, const char *words, bool *is_in_force)
{
	if (!strstr(step, words))
		return false;
	ck_assert_msg(!*is_in_force, "it is in force already: %s", step);
	return *is_in_force = true;
}

/* However the command goes on failing, each step is a new one, and they come to an end. */
START_TEST(next_steps_come_to_an_end)
{
	static char *const arguments[] = { "fi_loopnic", "run", "--", "mpirun", NULL };

	begin_evidence("rxe", 2);
	origin_set(arguments);
	for (int seed = 0; seed < SEEDS; seed++) {
		struct attempt attempt = { &arguments[3], seed & 1,  seed & 2, seed & 4,
					   seed & 8,	  seed & 16, seed & 32 };
		struct proof proof = { &ledger };
		bool goes_on = true;

		ledger.ports.items[0].has_foreign_connection = seed & 64;
		ledger.ports.items[0].foreign_pid = KERNEL_PID;
		while (goes_on) {
			const char *step;
			json_t *next;

			proof.verdict = (struct verdict){ random_below(VERDICT_IDLE + 1),
							  .complete = one_in(2) };
			attempt.status = one_in(2);
			attempt.has_used_rdma = !one_in(4);
			attempt.has_used_libfabric = one_in(2);
			attempt.is_misaddressed = one_in(8);
			ledger.sources.shared_memory = one_in(4);
			findings_free(&findings);
			advice_check_windows(&proof, &attempt, &findings);
			attempt.cause = findings.list.count ? findings.list.items : NULL;
			next = advice_give(&proof, &attempt, NULL);
			step = json_string_value(next) ?: "";
			goes_on = brings(step, "--pin", &attempt.is_pinned);
			goes_on |= brings(step, "--kernel", &attempt.counts_kernel);
			goes_on |= brings(step, "--steer", &attempt.is_steered);
			goes_on |= brings(step, "SAME_PORT=cross", &attempt.crosses_all_pairs);
			ck_assert(attempt.has_used_libfabric || !strstr(step, "SAME_PORT"));
			goes_on |= brings(step, "osc=ucx", &attempt.has_windows_on_ucx);
			ck_assert_msg(goes_on || !strstr(step, "fi_loopnic run"), "it repeats: %s",
				      step);
			json_decref(next);
		}
	}
	ledger_free(&ledger);
}
END_TEST

static bool is_printed(struct fix *fix)
{
	char *line = report_fix(&(struct finding){ .fix = fix });
	bool has_text = *line;

	free(line);
	fix_free(fix);
	return has_text;
}

START_TEST(a_fix_that_would_change_nothing_is_left_out)
{
	static char *const arguments[] = { "/bin/fi_loopnic", "calibrate", "--json", NULL };

	origin_set(arguments);
	setenv("FI_OFI_LOOPNIC_SIDE", "b", 1);
	ck_assert(!is_printed(fix_run("fi_loopnic calibrate")));
	ck_assert(is_printed(fix_run("fi_loopnic calibrate --ports a,b")));
	ck_assert(!is_printed(fix_export("FI_OFI_LOOPNIC_SIDE", "b")));
	ck_assert(is_printed(fix_export("FI_OFI_LOOPNIC_SIDE", "a")));
}
END_TEST

START_TEST(a_harmless_line_has_no_fix)
{
	struct path_request request = { .destination.ip = ip_of("192.0.2.1") };
	struct ip_addr named = ip_of(ADDRESS_A), used = ip_of("fe80::1");
	struct pin_choice pin;

	add_ports("rxe", 2);
	pin_call(&snap, &request, false, &pin, &findings);
	report_replaced(&named, &used, &findings);
	ck_assert_str_eq(finding_names(), "not-on-loop address-replaced");
	list_foreach(finding, findings.list)
		ck_assert_ptr_null(finding->fix);
}
END_TEST

static const char *const packages[][3] = {
	{ "debian ", "6.1.0-1-amd64",
	  "sudo apt-get install --reinstall linux-image-6.1.0-1-amd64 &&" },
	{ "debian ", "7.3.8-amd64",
	  "sudo apt-get install --reinstall linux-modules-7.3.8-amd64 &&" },
	{ "linuxmint ubuntu debian", "6.8.0-1-generic",
	  "sudo apt-get install --reinstall linux-modules-extra-6.8.0-1-generic &&" },
	{ "rhel fedora", "5.14.0-1.el9", "sudo dnf install kernel-modules-extra-5.14.0-1.el9 &&" },
	{ "sles suse", "6.4.0", "sudo zypper install --force kernel-default &&" },
	{ "arch ", "6.16.0", "sudo pacman -S linux &&" },
	{ "gentoo ", "6.16.0", "" },
};

START_TEST(a_missing_module_is_named_in_the_distributions_words)
{
	const char *expected = packages[_i][2];

	text_set(snap.host.distribution, packages[_i][0]);
	text_set(snap.host.kernel, packages[_i][1]);
	snap.host.lacks_soft_module[TRANSPORT_ROCE] = true;
	check_any_port(&snap, &findings);
	ck_assert_str_eq(finding_names(), "module-missing no-rdma-device");
	ck_assert_str_eq(fix_of(findings.list.items),
			 *expected ? text_format("%s sudo fi_loopnic up --soft rxe", expected).text
				   : "");
}
END_TEST

static const struct {
	struct path_survey survey;
	enum effect effect;
	const char *names;
} surveys[] = {
	{ { 1096, 1096, { 100, 100 } }, EFFECT_FINE, "" },
	{ { 0 }, EFFECT_FINE, "" },
	{ { 1096, 1096, { 100, 100 }, { 1, 0 } }, EFFECT_WARNS, "packet-loss" },
	{ { 1096, 1096, { 100, 100 }, { 0, 2 } }, EFFECT_FAILS, "packet-loss" },
	{ { 4168, 1500, { 100, 100 } }, EFFECT_FAILS, "path-mtu" },
	{ { 1096, 600, { 100, 100 }, { 90, 90 } }, EFFECT_FAILS, "packet-loss" },
};

START_TEST(a_survey_names_only_what_it_measured)
{
	struct path path;

	add_ports("rxe", 2);
	default_path(&snap, NULL, FAMILY_ANY, &path, NULL);
	ck_assert_int_eq(check_survey(&snap, &path, &surveys[_i].survey, &findings),
			 surveys[_i].effect);
	ck_assert_str_eq(finding_names(), surveys[_i].names);
}
END_TEST

START_TEST(a_port_that_cannot_be_opened_is_no_candidate)
{
	struct loop loop;

	add_ports("rxe", 3);
	port_at(1)->access = ACCESS_DENIED;
	ck_assert(loop_implied(&snap, NULL, &loop, &findings));
	ck_assert_ptr_eq(loop.end[SIDE_B].port, port_at(2));
	port_at(2)->access = ACCESS_DENIED;
	ck_assert(!loop_implied(&snap, NULL, &loop, &findings));
	ck_assert_str_eq(finding_names(), "device-permission device-permission");
}
END_TEST

START_TEST(newer_kernels_and_libfabrics_lift_two_refusals)
{
	struct paths trials = { 0 };

	add_ports("rxe", 2);
	snap.host.other_netns = true;
	snap.host.rxe_listens = _i;
	snap.host.rxm_universe = 1024;
	snap.host.rxm_queue_entries = 256;
	port_at(0)->max_cqe = 32767;
	snap.environment = (struct environment){ 2, _i ? 7 : 6 };
	diagnose_host(&snap, NULL, NULL, &trials, &findings);
	ck_assert_str_eq(finding_names(), _i ? "" : "other-netns cq-limit");
	free(trials.list.items);
}
END_TEST

START_TEST(made_up_addresses_are_named_only_so_far)
{
	struct paths trials = { 0 };

	add_ports("rxe", 2);
	for (int n = 0; n < 16000; n++) {
		struct neighbour *entry = cli_append(snap.neighbours);

		*entry = (struct neighbour){ LINK(0),
					     { AF_INET, { 10, 1, n >> 8, n & 0xff } },
					     .permanent = true };
		text_set(entry->mac, link_at(LINK(1))->mac);
	}
	diagnose_host(&snap, NULL, NULL, &trials, &findings);
	ck_assert_uint_eq(findings.list.count, 8);
	free(trials.list.items);
}
END_TEST

UNIT_GROUP(advice)
{
	tcase_add_test(tests, a_port_that_cannot_be_opened_is_no_candidate);
	tcase_add_loop_test(tests, newer_kernels_and_libfabrics_lift_two_refusals, 0, 2);
	tcase_add_test(tests, made_up_addresses_are_named_only_so_far);
	tcase_add_test(tests, doctors_fixes_lead_onward_and_end_with_up);
	tcase_add_test(tests, next_steps_come_to_an_end);
	tcase_add_test(tests, a_fix_that_would_change_nothing_is_left_out);
	tcase_add_test(tests, a_harmless_line_has_no_fix);
	tcase_add_loop_test(tests, a_missing_module_is_named_in_the_distributions_words, 0,
			    ARRAY_SIZE(packages));
	tcase_add_loop_test(tests, a_survey_names_only_what_it_measured, 0, ARRAY_SIZE(surveys));
}
