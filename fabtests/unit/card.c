/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Cards that are not at hand, as data. */
#include "report/report.h"

#include <ftw.h>
#include <linux/ethtool_netlink.h>
#include <sys/stat.h>

#include "unit.h"
#include "base/cli.h"
#include "card/card.h"
#include "card/ethtool.h"
#include "qualify/bounds.h"
#include "qualify/suite.h"

#define LARGE (1 << 20)
#define ROCE(gbps, bytes) .link_bps = (gbps)*1e9, .rdma_mtu = (bytes)

static const struct {
	struct card_info card;
	bool one_slot, both_ways;
	int family;
	size_t size;
	double gbps;
	const char *limited_by;
} ceilings[] = {
	{ { ROCE(100, 1024) }, false, false, AF_INET, LARGE, 92.6, "link" },
	{ { ROCE(100, 1024) }, false, false, AF_INET6, LARGE, 90.9, "link" },
	{ { ROCE(100, 4096) }, false, false, AF_INET, LARGE, 98.0, "link" },
	{ { ROCE(100, 4096) }, false, true, AF_INET6, LARGE, 195.1, "link" },
	{ { ROCE(100, 1024), .vlan = true }, false, false, AF_INET, LARGE, 92.3, "link" },
	{ { ROCE(100, 4096) }, false, false, AF_INET, 64, 43.8, "link" },
	{ { ROCE(100, 4096) }, false, false, AF_INET, 1, 1.2, "link" },
	{ { ROCE(200, 4096), .pcie = { 8, 16 } }, false, false, AF_INET, LARGE, 105.0, "pcie" },
	{ { ROCE(100, 4096), .pcie = { 8, 16 } }, true, false, AF_INET, LARGE, 98.0, "link" },
	{ { ROCE(100, 4096), .pcie = { 8, 16 } }, true, true, AF_INET, LARGE, 105.0, "pcie" },
	{ { ROCE(100, 4096), .pcie = { 8, 16 } }, false, true, AF_INET, LARGE, 196.1, "link" },
	{ { ROCE(40, 4096), .pcie = { 5, 8 } }, false, false, AF_INET, LARGE, 26.7, "pcie" },
	{ { ROCE(100, 4096), .transport = TRANSPORT_INFINIBAND },
	  false,
	  false,
	  AF_INET,
	  LARGE,
	  99.4,
	  "link" },
	{ { .link_bps = 100e9, .transport = TRANSPORT_IWARP, .mtu = 1500 },
	  false,
	  false,
	  AF_INET,
	  LARGE,
	  94.9,
	  "link" },
	{ { ROCE(0, 1024), .pcie = { 8, 16 } }, false, false, AF_INET, LARGE, 0, NULL },
	{ { ROCE(100, 0) }, false, false, AF_INET, LARGE, 0, NULL },
};

START_TEST(the_ceiling_follows_link_mtu_and_pcie)
{
	struct card_info cards[2] = { ceilings[_i].card, ceilings[_i].card };
	struct ceiling ceiling;

	text_set(cards[0].slot, "0000:3b:00");
	text_set(cards[1].slot, ceilings[_i].one_slot ? "0000:3b:00" : "0000:af:00");
	ceiling =
		rate_ceiling(cards, ceilings[_i].family, ceilings[_i].size, ceilings[_i].both_ways);
	ck_assert_double_eq_tol(ceiling.payload_bps / 1e9, ceilings[_i].gbps, 0.051);
	ck_assert_pstr_eq(ceiling.limited_by, ceilings[_i].limited_by);
}
END_TEST

/*
 * A ConnectX-2 with both ports on one cable moved 1673.1 MB/s each way through 5GT/s x8. The
 * figure is from the notes of Chester Gillon's ibv_message_passing.
 */
START_TEST(a_real_card_that_pcie_limits_meets_the_advised_bound)
{
	struct card_info card = { ROCE(32, 4096), .transport = TRANSPORT_INFINIBAND,
				  .slot = "0000:03:00", .pcie = { 5, 8 } };
	struct ceiling ceiling = rate_ceiling((struct card_info[]){ card, card }, 0, LARGE, true);

	ck_assert_double_eq_tol(2 * 8 * 1673.1e6 / ceiling.payload_bps, 1, 0.01);
}
END_TEST

START_TEST(the_weaker_card_sets_the_ceiling_from_either_side)
{
	for (int seed = 0; seed < SEEDS; seed++) {
		struct card_info cards[3];
		size_t size;
		double bps;

		random_seed(seed);
		size = 1 + random_below(LARGE);
		for (int side = 0; side < 2; side++)
			cards[side] = (struct card_info){
				ROCE(1 + random_below(400), 256 << random_below(5)),
				.pcie = { 8 << random_below(4), 1 << random_below(5) },
			};
		cards[2] = cards[0];
		bps = rate_ceiling(cards, AF_INET, size, false).payload_bps;
		ck_assert_msg(
			bps > 0 && bps < cards[0].link_bps && bps <= pcie_bps(cards[0].pcie) &&
				bps == rate_ceiling(cards + 1, AF_INET, size, false).payload_bps,
			"seed %d", seed);
	}
}
END_TEST

START_TEST(infiniband_rates_are_those_of_data)
{
	ck_assert_double_eq_tol(infiniband_bps("2.5 Gb/sec (1X SDR)"), 2e9, 1);
	ck_assert_double_eq_tol(infiniband_bps("40 Gb/sec (4X QDR)"), 32e9, 1);
	ck_assert_double_eq_tol(infiniband_bps("40 Gb/sec (4X FDR10)"), 40e9, 1);
	ck_assert_double_eq_tol(infiniband_bps("56 Gb/sec (4X FDR)"), 54.545e9, 1e6);
	ck_assert_double_eq_tol(infiniband_bps("400 Gb/sec (4X NDR)"), 400e9, 1);
	ck_assert_double_eq(infiniband_bps(""), 0);
}
END_TEST

/* A name, the read-only fields, and the end. */
static const char vpd[] = "\x82\x04\0Card"
			  "\x90\x1b\0PN\x06P-17  SN\x0bMT2011X0042RV\x01\0"
			  "\x78";

static void put_file(const char *folder, const char *name, const char *data, size_t size)
{
	FILE *file = cli_need(fopen(text_format("%s/%s", folder, name).text, "w"));

	fwrite(data, 1, size, file);
	fclose(file);
}

static void add_function(struct text *path, const char *name, const char *speed, const char *width)
{
	text_join(path, "/", name);
	ck_assert_int_eq(mkdir(path->text, 0700), 0);
	put_file(path->text, "current_link_speed", speed, strlen(speed));
	put_file(path->text, "current_link_width", width, strlen(width));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

START_TEST(a_narrow_link_above_the_card_is_found_and_named)
{
	char top[] = "/tmp/loopnic-unit-XXXXXX";
	struct text path = text_format("%s", (char *)cli_need(mkdtemp(top))), shortfall;
	struct card_info card = { .link_bps = 100e9 };

	add_function(&path, "0000:3a:00.0", "8.0 GT/s PCIe\n", "8\n");
	add_function(&path, "0000:3b:00.1", "16.0 GT/s PCIe\n", "16\n");
	put_file(path.text, "max_link_speed", "16.0 GT/s PCIe\n", 15);
	put_file(path.text, "max_link_width", "16\n", 3);
	put_file(path.text, "vpd", vpd, sizeof(vpd) - 1);
	observe_pci(path.text, &card);
	nftw(top, remove_entry, 4, FTW_DEPTH | FTW_PHYS);

	ck_assert_str_eq(card.slot, "0000:3b:00");
	ck_assert_str_eq(card.serial, "MT2011X0042");
	ck_assert_str_eq(card.board, "P-17");
	shortfall = pcie_shortfall(&card);
	ck_assert_str_eq(shortfall.text,
			 "its PCIe link, 8GT/s x8, carries 63 Gb/s, and the port needs 100; the "
			 "card can do 16GT/s x16, so try another slot");
	card.link_bps = 50e9;
	ck_assert(!*pcie_shortfall(&card).text);
}
END_TEST

#define TRAINED "Its PCIe link trained at "

/* From the root port down to the card. A function is "GT/s WIDTH", as trained and as supported. */
static const struct {
	const char *functions[4];
	double ceiling_gbps;
	const char *shortfall;
	bool is_noted;
} buses[] = {
	{ { "16 16 16 16", "16 16 16 16" }, 98.0, "" },
	{ { "16 4 16 16", "16 4 16 16" },
	  98.0,
	  TRAINED "16GT/s x4, though card and slot support 16GT/s x16: it carries 63 Gb/s, and the "
		  "port needs 100 Gb/s." },
	{ { "2.5 16 8 16", "2.5 16 16 16" },
	  98.0,
	  TRAINED "2.5GT/s x16, though card and slot support 8GT/s x16" },
	/* Narrow, and still enough. */
	{ { "16 8 16 16", "16 8 16 16" }, 98.0, "" },
	/* A small slot, one that cannot be read, and QEMU's. */
	{ { "8 8 8 8", "8 8 16 16" }, 52.5, "", true },
	{ { "8 8 0 0", "8 8 16 16" }, 52.5, "", true },
	{ { "8 8 16 32", "8 8 16 16" }, 52.5, "", true },
	/* The link above a switch. */
	{ { "16 4 16 16", "16 4 16 16", "16 16 16 16", "16 16 16 16" }, 98.0, TRAINED "16GT/s x4" },
	{ { "16 4 16 4", "16 4 16 16", "16 16 16 16", "16 16 16 16" }, 52.5, "", true },
};

START_TEST(a_pcie_link_is_degraded_only_below_what_both_its_ends_support)
{
	static const char *const files[] = { "current_link_speed", "current_link_width",
					     "max_link_speed", "max_link_width" };
	char top[] = "/tmp/loopnic-unit-XXXXXX";
	struct text path = text_format("%s", (char *)cli_need(mkdtemp(top))), shortfall;
	struct card_info cards[2] = { { ROCE(100, 4096) }, { ROCE(100, 4096) } };

	for (size_t level = 0; level < 4 && buses[_i].functions[level]; level++) {
		struct text values = text_format("%s", buses[_i].functions[level]);
		char *rest = values.text;

		add_function(&path, "0000:3b:00.0", "", "");
		for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
			const char *value = strsep(&rest, " ");

			put_file(path.text, files[i], value, strlen(value));
		}
	}
	observe_pci(path.text, cards);
	nftw(top, remove_entry, 4, FTW_DEPTH | FTW_PHYS);

	shortfall = link_shortfall(cards);
	ck_assert_msg(strstr(shortfall.text, buses[_i].shortfall) &&
			      !*shortfall.text == !*buses[_i].shortfall,
		      "%s", shortfall.text);
	ck_assert(!*pcie_shortfall(cards).text == !buses[_i].is_noted);
	ck_assert_double_eq_tol(rate_ceiling(cards, AF_INET, LARGE, false).payload_bps / 1e9,
				buses[_i].ceiling_gbps, 0.051);
}
END_TEST

static const struct {
	const char *rate;
	double ceiling_gbps;
	const char *shortfall;
} widths[] = {
	{ "2.5 Gb/sec (1X SDR)", 7.9,
	  "Its InfiniBand link trained at 1X, and should have at least 4 lanes." },
	{ "50 Gb/sec (2X EDR)", 99.4,
	  "Its InfiniBand link trained at 2X, and should have at least 4 lanes." },
	{ "50 Gb/sec (1X HDR)", 99.4,
	  "Its InfiniBand link trained at 1X, and should have at least 2 lanes." },
	{ "100 Gb/sec (2X HDR)", 99.4, "" },
	{ "100 Gb/sec (4X EDR)", 99.4, "" },
	{ "120 Gb/sec (12X QDR)", 95.4, "" },
	{ "", 0, "" },
};

START_TEST(an_infiniband_link_that_lost_lanes_keeps_its_ceiling)
{
	struct card_info card = { .transport = TRANSPORT_INFINIBAND, .rdma_mtu = 4096 };
	struct text shortfall;

	take_infiniband_rate(widths[_i].rate, &card);
	shortfall = link_shortfall(&card);
	ck_assert_str_eq(shortfall.text, widths[_i].shortfall);
	ck_assert_double_eq_tol(
		rate_ceiling((struct card_info[]){ card, card }, 0, LARGE, false).payload_bps / 1e9,
		widths[_i].ceiling_gbps, 0.051);
}
END_TEST

START_TEST(loops_that_run_at_once_share_a_slot)
{
	const struct card_info card = { ROCE(100, 4096), .slot = "0000:3b:00", .pcie = { 8, 16 } };
	struct suite_loop loops[2];
	struct suite suite = { .loops = { loops, 2 } };

	for (int i = 0; i < 2; i++) {
		loops[i] = (struct suite_loop){ &suite, .cards = { card, card } };
		text_set(loops[i].cards[i].slot, i ? "0000:af:00" : "0000:5e:00");
	}
	for (int i = 0; i < 2; i++) {
		ck_assert_double_eq_tol(loop_ceiling(&loops[i], LARGE, A_TO_B), 52.5e9, 1e8);
		ck_assert_double_eq_tol(loop_ceiling(&loops[i], LARGE, BOTH_WAYS), 105e9, 1e8);
	}
	if (_i == 0)
		loops[1].round_number = 1;
	else if (_i == 1)
		loops[1].refusal = text_format("no link");
	else
		text_set(loops[1].cards[0].slot, "0000:d8:00");
	ck_assert_double_eq_tol(loop_ceiling(loops, LARGE, A_TO_B), 97.6e9, 1e8);
}
END_TEST

START_TEST(product_data_that_is_cut_short_gives_no_part_of_a_serial)
{
	size_t whole = (size_t)((char *)memmem(vpd, sizeof(vpd), "RV", 2) - vpd);

	for (size_t size = 0; size < sizeof(vpd); size++) {
		struct text serial = vpd_value((const uint8_t *)vpd, size, "SN");

		ck_assert_str_eq(serial.text, size < whole ? "" : "MT2011X0042");
	}
}
END_TEST

/* The replies of a card in BASE-R mode with two lanes, which does not count bits. */
static struct link_counts take_replies(uint64_t corrected, uint32_t bad)
{
	const uint64_t blocks[] = { 3 * corrected, corrected, 2 * corrected }, uncorrected = bad;
	struct nl_msg *fec = genl_request(&(struct genl){ 0 }, ETHTOOL_MSG_FEC_GET_REPLY);
	struct nl_msg *state = genl_request(&(struct genl){ 0 }, ETHTOOL_MSG_LINKSTATE_GET_REPLY);
	struct link_counts counts = { 0 };
	struct nlattr *nest;

	nla_put_u32(fec, ETHTOOL_A_FEC_ACTIVE, ETHTOOL_LINK_MODE_FEC_BASER_BIT);
	nest = nla_nest_start(fec, NLA_F_NESTED | ETHTOOL_A_FEC_STATS);
	nla_put(fec, ETHTOOL_A_FEC_STAT_CORRECTED, sizeof(blocks), blocks);
	nla_put(fec, ETHTOOL_A_FEC_STAT_UNCORR, sizeof(uncorrected), &uncorrected);
	nla_put(fec, ETHTOOL_A_FEC_STAT_CORR_BITS, 0, NULL);
	nla_nest_end(fec, nest);
	take_fec_reply(nlmsg_hdr(fec), &counts);
	nla_put_u8(state, ETHTOOL_A_LINKSTATE_LINK, 1);
	nla_put_u32(state, 7, bad / 2);
	take_link_state_reply(nlmsg_hdr(state), &counts);
	nlmsg_free(fec);
	nlmsg_free(state);
	return counts;
}

static void add_readings(struct port_ledger *entry, int64_t ms, struct link_counts counts)
{
	list_foreach(series, entry->series) {
		struct count count = link_count(&counts, series->counter.name);

		*cli_append(series->readings) =
			(struct reading){ ms, count.known ? (int64_t)count.value : VALUE_UNKNOWN };
	}
}

START_TEST(a_links_counts_go_from_the_kernels_replies_to_the_report)
{
	struct card_info card = { "0x0c42a10300d4e5f6", "MT2011X0042", ROCE(100, 4096),
				  .pcie = { 8, 8 }, .pcie_capable = { 16, 16 } };
	struct ledger ledger;
	char text[1024] = "";
	FILE *out = fmemopen(text, sizeof(text), "w");
	json_t *port;

	add_ports(_i ? "mlx5_core" : "a driver with no row", 1);
	ledger_init(&ledger, &snap);
	text_set(card.fec, take_replies(0, 0).fec);
	add_readings(ledger.ports.items, 0, take_replies(100, 2));
	add_readings(ledger.ports.items, 9, take_replies(110, 6));
	port = json_pack("{s:s}", "device", "nic0");
	json_object_update_new(port,
			       card_json(&card, ledger.ports.items, (struct interval){ 0, 9 }));
	card_print(port, out);
	fclose(out);
	ck_assert_str_eq(text, "  nic0: GUID 0x0c42a10300d4e5f6, serial MT2011X0042\n"
			       "    PCIe: 8GT/s x8 (the card can do 16GT/s x16), 63 Gb/s, too "
			       "little for the port's 100 Gb/s\n"
			       "    link: FEC baser, blocks corrected 30, blocks uncorrected 4, "
			       "lane errors 10/20, flaps 2\n");
	ck_assert(
		json_is_null(json_object_get(json_object_get(port, "link"), "fec_corrected_bits")));
	json_decref(port);
	ledger_free(&ledger);
}
END_TEST

static const char *const drivers[] = { "rxe",  "siw",	  "mlx5_core", "mlx4_core", "ice",
				       "i40e", "bnxt_en", "cxgb4",     "infiniband" };

START_TEST(every_error_counter_has_a_class)
{
	static const struct {
		const char *name;
		enum error_class error_class;
	} known[] = {
		{ "rx_crc_errors_phy", CLASS_CABLE },
		{ "fec_uncorrected", CLASS_CABLE },
		{ "rx_discards_phy", CLASS_CONGESTION },
		{ "rx_dropped.nic", CLASS_CONGESTION },
		{ "port_xmit_discards", CLASS_CONGESTION },
		{ "send_err", CLASS_HOST_DROP },
		{ "completer_retry_err", CLASS_RETRY },
		{ "local_ack_timeout_err", CLASS_TIMEOUT },
	};
	struct port port = { .transport = _i == 8 ? TRANSPORT_INFINIBAND : TRANSPORT_ROCE };

	text_set(port.driver, drivers[_i]);
	ck_assert_ptr_nonnull(driver_counter(driver_of(&port), ROLE_WIRE_SENT));
	foreach_counter(counter, driver_of(&port)) {
		ck_assert_msg((counter->role == ROLE_ERROR || counter->role == ROLE_BENIGN) ==
				      (counter->error_class != CLASS_NONE),
			      "%s", counter->name);
		for (size_t i = 0; i < ARRAY_SIZE(known); i++)
			ck_assert(strcmp(known[i].name, counter->name) != 0 ||
				  counter->error_class == known[i].error_class);
	}
}
END_TEST

UNIT_GROUP(card)
{
	tcase_add_loop_test(tests, the_ceiling_follows_link_mtu_and_pcie, 0, ARRAY_SIZE(ceilings));
	tcase_add_test(tests, a_real_card_that_pcie_limits_meets_the_advised_bound);
	tcase_add_test(tests, the_weaker_card_sets_the_ceiling_from_either_side);
	tcase_add_test(tests, infiniband_rates_are_those_of_data);
	tcase_add_test(tests, a_narrow_link_above_the_card_is_found_and_named);
	tcase_add_loop_test(tests, a_pcie_link_is_degraded_only_below_what_both_its_ends_support, 0,
			    ARRAY_SIZE(buses));
	tcase_add_loop_test(tests, an_infiniband_link_that_lost_lanes_keeps_its_ceiling, 0,
			    ARRAY_SIZE(widths));
	tcase_add_loop_test(tests, loops_that_run_at_once_share_a_slot, 0, 3);
	tcase_add_test(tests, product_data_that_is_cut_short_gives_no_part_of_a_serial);
	tcase_add_loop_test(tests, a_links_counts_go_from_the_kernels_replies_to_the_report, 0, 2);
	tcase_add_loop_test(tests, every_error_counter_has_a_class, 0, ARRAY_SIZE(drivers));
}
