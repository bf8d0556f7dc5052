/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <math.h>
#include <netinet/in.h>

#include "unit.h"
#include "../../vm/relay/request.h"
#include "../../vm/relay/switch.h"

#define IP 14
#define TRANSPORT (IP + 20)
#define TCP_DATA (TRANSPORT + 20)

static struct line line;
static uint8_t frame[2048];

static void put(uint8_t *at, size_t count, uint32_t value)
{
	for (; count--; value >>= 8)
		at[count] = value;
}

static void scramble(uint8_t *bytes, size_t length)
{
	while (length--)
		bytes[length] = random_below(256);
}

static void make_ipv4(uint8_t protocol, size_t length)
{
	memset(frame, 0, TCP_DATA);
	put(frame + 12, 2, 0x0800);
	frame[IP] = 0x45;
	put(frame + IP + 2, 2, length - IP);
	frame[IP + 9] = protocol;
}

/* Over all that follows the IP header. A change that is mended leaves it as it was. */
static uint32_t internet_sum(size_t length)
{
	uint32_t sum = 0;

	for (size_t i = TRANSPORT; i < length; i++)
		sum += i % 2 ? frame[i] : frame[i] << 8;
	return sum % 0xffff;
}

/* The same holds for this, over the RoCE packet with its ICRC. */
static uint32_t crc_remainder(size_t length)
{
	uint32_t crc = ~0U;

	for (size_t bit = 8 * (size_t)(TRANSPORT + 8); bit < 8 * length; bit++)
		crc = crc >> 1 ^ ((crc ^ frame[bit / 8] >> bit % 8) & 1 ? 0xedb88320 : 0);
	return crc;
}

START_TEST(roce_payload_changes_and_its_checksums_hold)
{
	/* An opcode and its headers' length: sends, writes, reads, atomics, UC, UD, and a CNP. */
	static const int packets[][2] = {
		{ 0x04, 12 }, { 0x05, 16 }, { 0x06, 28 }, { 0x07, 12 }, { 0x0b, 32 }, { 0x0c, 0 },
		{ 0x0d, 16 }, { 0x0e, 12 }, { 0x11, 0 },  { 0x12, 16 }, { 0x14, 0 },  { 0x17, 16 },
		{ 0x2a, 28 }, { 0x64, 20 }, { 0x65, 24 }, { 0x81, 0 },
	};

	for (int seed = 0; seed < SEEDS; seed++) {
		const int *packet = packets[seed % ARRAY_SIZE(packets)];
		size_t start = TRANSPORT + 8 + packet[1], size, padding, length, bit;
		uint32_t sum, crc, before;
		struct payload found;
		bool has_sum, is_management;

		random_seed(seed);
		size = 1 + random_below(200) + (packet[1] ? 0 : 28);
		padding = -size % 4;
		length = start + size + padding + 4;
		has_sum = one_in(2);
		is_management = one_in(10);
		scramble(frame, length);
		make_ipv4(IPPROTO_UDP, length);
		put(frame + TRANSPORT + 2, 2, 4791);
		put(frame + TRANSPORT + 6, 2, has_sum ? 1 + random_below(0xffff) : 0);
		put(frame + TRANSPORT + 8, 2, packet[0] << 8 | padding << 4);
		put(frame + TRANSPORT + 13, 3, is_management ? 1 : 17);

		found = payload_find(&line.streams, frame, length);
		ck_assert(found.may_be_rdma);
		ck_assert_uint_eq(found.length, packet[1] && !is_management ? size : 0);
		if (!found.length)
			continue;
		bit = random_below(8 * size);
		sum = internet_sum(length);
		crc = crc_remainder(length);
		before = frame[start + bit / 8];
		payload_flip(&found, frame, bit);
		ck_assert_uint_eq(frame[start + bit / 8] ^ before, 1U << bit % 8);
		ck_assert_uint_eq(crc_remainder(length), crc);
		ck_assert_int_eq(frame[TRANSPORT + 6] || frame[TRANSPORT + 7], has_sum);
		ck_assert(!has_sum || internet_sum(length) == sum);
	}
}
END_TEST

START_TEST(a_broken_request_is_out_of_order_and_its_checksums_hold)
{
	enum { OPCODE = TRANSPORT + 8, LENGTH = OPCODE + 60 };
	/* By the opcode: 1 for a send's middle, 0 for its first packet, and - for no request. */
	static const char becomes[] = "1000111000111------1110";
	struct payload found;
	uint32_t sum, crc;

	scramble(frame, LENGTH);
	make_ipv4(IPPROTO_UDP, LENGTH);
	put(frame + TRANSPORT + 2, 2, 4791);
	put(frame + TRANSPORT + 6, 2, 0x1234);
	frame[OPCODE] = _i;
	sum = internet_sum(LENGTH);
	crc = crc_remainder(LENGTH);
	found = payload_find(&line.streams, frame, LENGTH);
	ck_assert(found.is_request == (becomes[_i] != '-'));
	if (!found.is_request)
		return;
	payload_break(&found, frame);
	ck_assert_int_eq(frame[OPCODE], becomes[_i] - '0');
	ck_assert(internet_sum(LENGTH) == sum && crc_remainder(LENGTH) == crc);
}
END_TEST

static uint8_t stream[1 << 19];
static bool is_payload[sizeof(stream)];

/* Writes, read requests, read responses and sends, of random lengths. */
static void make_fpdus(void)
{
	static const int kinds[][2] = {
		{ 0xc140, 16 }, { 0x4141, 48 }, { 0x8142, 16 }, { 0x4143, 20 }
	};

	for (size_t at = 0; at + 1500 < sizeof(stream);) {
		const int *kind = kinds[random_below(ARRAY_SIZE(kinds))];
		size_t size = kind[1] == 48 ? 0 : 1 + random_below(1400);

		put(stream + at, 2, kind[1] + size - 2);
		put(stream + at + 2, 2, kind[0]);
		memset(is_payload + at + kind[1], true, size);
		at += (kind[1] + size + 3) / 4 * 4 + 4;
	}
}

/* Joins the stream midway, cuts it anywhere, and now and then sends a part again. */
static size_t segments_with_payload(void)
{
	uint32_t first_sequence = UINT32_MAX - random_below(sizeof(stream));
	size_t count = 0;

	for (size_t at = 2000 + random_below(2000), size; at + 3000 < sizeof(stream); at += size) {
		struct payload found;
		uint32_t sum;

		at -= one_in(20) ? random_below(1000) : 0;
		size = 1 + random_below(one_in(5) ? 4 : 1460);
		make_ipv4(IPPROTO_TCP, TCP_DATA + size);
		put(frame + TRANSPORT + 4, 4, first_sequence + at);
		frame[TRANSPORT + 12] = 5 << 4;
		memcpy(frame + TCP_DATA, stream + at, size);
		found = payload_find(&line.streams, frame, TCP_DATA + size);
		if (!found.length)
			continue;
		ck_assert(!memchr(is_payload + at + found.start - TCP_DATA, false, found.length));
		sum = internet_sum(TCP_DATA + size);
		payload_flip(&found, frame, random_below(8 * found.length));
		ck_assert(memcmp(frame + TCP_DATA, stream + at, size) != 0);
		ck_assert_uint_eq(internet_sum(TCP_DATA + size), sum);
		count++;
	}
	return count;
}

START_TEST(only_iwarp_payload_is_found_in_tcp)
{
	random_seed(_i);
	scramble(stream, sizeof(stream));
	ck_assert_uint_eq(segments_with_payload(), 0);
	line_init(&line, 0);
	make_fpdus();
	ck_assert_uint_gt(segments_with_payload(), 500);
}
END_TEST

static size_t drain(double now, uint32_t *numbers)
{
	struct line_frame *arrived;
	size_t count = 0;

	for (; (arrived = line_receive(&line, now)); free(arrived))
		memcpy(&numbers[count++], arrived->bytes, sizeof(*numbers));
	return count;
}

static void send_numbers(uint32_t count, size_t length, bool with_chatter)
{
	static const uint8_t arp[42] = { 0xff, 0xff, 0xff, 0xff, [12] = 0x08, 0x06 };

	for (uint32_t n = 0; n < count; n++) {
		if (with_chatter && one_in(10))
			line_send(&line, arp, sizeof(arp), 1);
		memcpy(frame, &n, sizeof(n));
		line_send(&line, frame, length, 1);
	}
}

START_TEST(the_counts_explain_every_frame)
{
	static uint32_t numbers[2000];

	for (int seed = 0; seed < SEEDS / 10; seed++) {
		struct line_faults faults = { .seed = seed };

		random_seed(seed);
		for (int fault = 0; fault < LINE_FAULTS; fault++)
			faults.chance[fault] = random_below(5) / 4.0;
		faults.delay = random_below(2);
		faults.bits_per_second = random_below(2) * 1e5;
		line_init(&line, 0);
		line_impair(&line, &faults);
		send_numbers(1000, 100, false);
		line_repair(&line);
		ck_assert_uint_eq(drain(1, numbers) + line.counts.hit[LINE_LOSS] +
					  line.counts.overflowed,
				  1000 + line.counts.hit[LINE_DUPLICATE]);
		ck_assert(isinf(line_next_arrival(&line)));
	}
}
END_TEST

START_TEST(chatter_does_not_change_what_a_seed_chooses)
{
	const struct line_faults faults = { .chance[LINE_LOSS] = 0.1, .seed = 7 };
	static uint32_t quiet[10000], noisy[12000];
	size_t count, next = 0;

	random_seed(1);
	line_init(&line, 0);
	line_impair(&line, &faults);
	send_numbers(10000, 100, false);
	count = drain(1, quiet);
	ck_assert(count > 8900 && count < 9100);

	line_impair(&line, &faults);
	send_numbers(10000, 100, true);
	for (size_t i = 0, all = drain(1, noisy); i < all; i++)
		if (noisy[i] != UINT32_MAX)
			ck_assert_uint_eq(noisy[i], quiet[next++]);
	ck_assert_uint_eq(next, count);
}
END_TEST

START_TEST(one_chosen_frame_is_lost_and_the_rest_keep_time)
{
	uint32_t numbers[5];

	line_init(&line, 0);
	line_impair(&line, &(struct line_faults){ .chance[LINE_LOSS] = 1,
						  .after = 2,
						  .count = 1,
						  .delay = 0.5,
						  .bits_per_second = 8000 });
	send_numbers(5, 250, false);
	ck_assert_double_eq(line_next_arrival(&line), 1.75);
	ck_assert_uint_eq(drain(2.4, numbers), 3);
	ck_assert_uint_eq(numbers[2], 3);
	ck_assert_uint_eq(drain(2.5, numbers), 1);
}
END_TEST

static struct request parsed(const char *words)
{
	static const struct request_wiring wiring = { { { 0x09, 0x08 }, { 0x16, 0x02, true } }, 2 };
	struct text copy = text_format("%s", words);

	for (char *space; (space = strchr(copy.text, ' '));)
		*space = '\t';
	return request_parse(copy.text, &wiring, 99);
}

START_TEST(requests_are_read_as_people_type_them)
{
	struct request request =
		parsed("impair 1 --loss=0.5% --delay 20ms --rate 10Mbit --mtu 1000");

	ck_assert_int_eq(request.verb, REQUEST_IMPAIR);
	ck_assert_uint_eq(request.nics, 0x16);
	ck_assert_double_eq_tol(request.faults.chance[LINE_LOSS], 0.005, 1e-12);
	ck_assert_double_eq_tol(request.faults.delay, 0.02, 1e-12);
	ck_assert_double_eq(request.faults.bits_per_second, 1e7);
	ck_assert_uint_eq(request.faults.mtu, 1000);
	ck_assert_uint_eq(request.faults.seed, 99);
	ck_assert_uint_eq(parsed("impair 0 --loss 0% --direction a_to_b").nics, 0x08);
	ck_assert_uint_eq(parsed("impair 1 --delay 0ms --direction b_to_a").nics, 0x14);
	ck_assert_uint_eq(parsed("impair 1 --corrupt 100% --direction eth4").nics, 0x10);
	ck_assert_uint_eq(parsed("unplug").nics, 0x09);
}
END_TEST

static const struct {
	const char *words;
	unsigned int nics, receivers;
} links[] = {
	{ "impair eth2 --loss 1%", 0x04, 0x04 },
	{ "impair eth2 --loss 1% --direction out", 0x04, 0 },
	{ "impair eth2 --loss 1% --direction in", 0, 0x04 },
	{ "impair eth0 --loss 1% --direction in", 0x08, 0 },
	{ "unplug eth0", 0x09, 0 },
	{ "status 1", 0x16, 0 },
	{ "repair 1", 0x16, 0x16 },
};

START_TEST(a_request_can_be_about_one_link)
{
	ck_assert_uint_eq(parsed(links[_i].words).nics, links[_i].nics);
	ck_assert_uint_eq(parsed(links[_i].words).receivers, links[_i].receivers);
}
END_TEST

START_TEST(a_switch_floods_until_it_has_learned)
{
	struct switch_table table = { 0x0f };
	uint8_t to_b[ETH_HLEN] = { [0] = 2, [5] = 0xb, [6] = 2, [11] = 0xa };
	uint8_t to_a[ETH_HLEN] = { [0] = 2, [5] = 0xa, [6] = 2, [11] = 0xb };

	ck_assert_uint_eq(switch_forward(&table, 0, to_b, ETH_HLEN), 0x0e);
	ck_assert_uint_eq(switch_forward(&table, 2, to_a, ETH_HLEN), 0x01);
	ck_assert_uint_eq(switch_forward(&table, 0, to_b, ETH_HLEN), 0x04);
	/* An address that has moved to the sender's own port. */
	ck_assert_uint_eq(switch_forward(&table, 0, to_a, ETH_HLEN), 0);
}
END_TEST

static const char *const refusals[][2] = {
	{ "cut 0", "no command" },
	{ "repair 2", "no cable" },
	{ "repair -1", "no cable" },
	{ "unplug eth5", "no NIC" },
	{ "impair eth0 --loss 1% --direction a_to_b", "out, in or both" },
	{ "plug 0 1", "only a cable" },
	{ "impair 0", "needs a fault" },
	{ "impair 0 --seed 1", "needs a fault" },
	{ "impair 0 --lose 1%", "no option" },
	{ "impair 0 --loss", "takes a percentage" },
	{ "impair 0 --loss 1", "takes a percentage" },
	{ "impair 0 --loss 101%", "takes a percentage" },
	{ "impair 0 --loss -1%", "takes a percentage" },
	{ "impair 0 --loss 1M", "takes a percentage" },
	{ "impair 0 --delay 20", "takes a time" },
	{ "impair 0 --delay 2m", "takes a time" },
	{ "impair 0 --rate 10%", "takes a rate" },
	{ "impair 0 --mtu 0", "takes a number" },
	{ "impair 0 --loss 1% --direction eth1", "on this cable" },
	{ "impair 0 --loss 1% --only tcp", "rdma or payload" },
	{ "impair 0 --delay 1s --count 1", "with a percentage" },
};

START_TEST(a_bad_request_changes_nothing_and_says_why)
{
	struct request request = parsed(refusals[_i][0]);

	ck_assert_int_eq(request.verb, REQUEST_REFUSED);
	ck_assert_uint_eq(request.nics, 0);
	ck_assert_ptr_nonnull(strstr(request.refusal.text, refusals[_i][1]));
}
END_TEST

UNIT_GROUP(relay)
{
	tcase_add_test(tests, roce_payload_changes_and_its_checksums_hold);
	tcase_add_loop_test(tests, only_iwarp_payload_is_found_in_tcp, 0, 10);
	tcase_add_loop_test(tests, a_broken_request_is_out_of_order_and_its_checksums_hold, 0, 23);
	tcase_add_test(tests, the_counts_explain_every_frame);
	tcase_add_test(tests, chatter_does_not_change_what_a_seed_chooses);
	tcase_add_test(tests, one_chosen_frame_is_lost_and_the_rest_keep_time);
	tcase_add_test(tests, requests_are_read_as_people_type_them);
	tcase_add_loop_test(tests, a_request_can_be_about_one_link, 0, ARRAY_SIZE(links));
	tcase_add_test(tests, a_switch_floods_until_it_has_learned);
	tcase_add_loop_test(tests, a_bad_request_changes_nothing_and_says_why, 0,
			    ARRAY_SIZE(refusals));
}
