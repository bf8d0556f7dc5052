/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "store/snapshot_file.h"
#include "unit.h"

static const struct {
	const char *file, *findings, *words;
} hardware[] = {
	{ "mlx5-two-ports", "", NULL },
	{ "mlx5-socket-direct", "same-physical-port", "mlx5_0 (ens1f0) and mlx5_1 (ens2f0)" },
	{ "mlx5-virtual-function", "same-physical-port", "ens1f0v0" },
	{ "mlx5-lag", "bond", "(ens1f0, ens1f1) share its addresses" },
	{ "mlx5-lag", "bond", "queue_affinity" },
	{ "ice-no-user-driver", "no-user-driver", "irdma0" },
	{ "bnxt-no-uverbs", "module-missing", "ib_uverbs" },
	{ "cxgb4-no-iwpmd", "iwpmd", "not running" },
	{ "infiniband-no-manager", "no-subnet-manager no-subnet-manager", "mlx5_0 (ib0)" },
};

START_TEST(absent_hardware_is_diagnosed_from_its_snapshot)
{
	struct rig_paths trials = { 0 };
	struct rig_text error;

	rig_free(&rig);
	ck_assert_msg(
		snapshot_load(rig_format(UNIT_DATA "/snapshots/%s.json", hardware[_i].file).text,
			      &rig, &error),
		"%s", error.text);
	ck_assert_int_eq(rig_diagnose(&rig, NULL, NULL, &trials, &findings), 0);
	ck_assert_str_eq(finding_names(), hardware[_i].findings);
	if (hardware[_i].words)
		ck_assert_ptr_nonnull(strstr(findings.list.items[0].message, hardware[_i].words));
	free(trials.list.items);
}
END_TEST

static char *text_of(const struct rig *source)
{
	json_t *document = snapshot_write(source);
	char *text;

	json_object_set_new(document, "format", json_integer(1));
	text = json_dumps(document, 0);
	json_decref(document);
	return text;
}

static struct rig_text messages_of(const struct rig *source)
{
	struct rig_paths trials = { 0 };
	struct rig_text all = { "" };

	rig_findings_free(&findings);
	rig_diagnose(source, NULL, NULL, &trials, &findings);
	rig_foreach(finding, findings.list)
		rig_join(&all, " ", rig_format("%.60s", finding->message).text);
	free(trials.list.items);
	return all;
}

START_TEST(a_snapshot_reads_back_as_it_was_written)
{
	for (int seed = 0; seed < SEEDS / 10; seed++) {
		struct rig_text error, before, after;
		char *written, *again;
		struct rig copy;

		random_seed(seed);
		add_random_ports();
		written = text_of(&rig);
		ck_assert_msg(snapshot_parse(written, strlen(written), &copy, &error), "%s",
			      error.text);
		again = text_of(&copy);
		before = messages_of(&rig);
		after = messages_of(&copy);
		ck_assert_msg(!strcmp(written, again) && !strcmp(before.text, after.text),
			      "seed %d", seed);
		free(written);
		free(again);
		rig_free(&copy);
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
	{ "{\"format\": 1, " HOST ", \"ports\": [{\"device\": \"x\", \"port\": 1e9}]}",
	  "\"port\" must be" },
};

START_TEST(a_broken_snapshot_gets_a_clear_error)
{
	struct rig_text error;
	struct rig parsed;

	ck_assert(!snapshot_parse(broken[_i].text, strlen(broken[_i].text), &parsed, &error));
	ck_assert_msg(strstr(error.text, broken[_i].words), "%s", error.text);
}
END_TEST

START_TEST(an_endless_file_is_refused_at_the_limit)
{
	struct rig_text error;
	struct rig parsed;

	ck_assert(!snapshot_load("/dev/zero", &parsed, &error));
	ck_assert_str_eq(error.text, "it is larger than the limit of 16 MiB");
}
END_TEST

void add_snapshot_tests(TCase *tests)
{
	tcase_add_loop_test(tests, absent_hardware_is_diagnosed_from_its_snapshot, 0,
			    ARRAY_SIZE(hardware));
	tcase_add_test(tests, a_snapshot_reads_back_as_it_was_written);
	tcase_add_loop_test(tests, a_broken_snapshot_gets_a_clear_error, 0, ARRAY_SIZE(broken));
	tcase_add_test(tests, an_endless_file_is_refused_at_the_limit);
}
