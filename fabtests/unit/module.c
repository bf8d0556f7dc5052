/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Modules' memories, laid out by hand after SFF-8472, SFF-8636 and CMIS. */
#include "unit.h"
#include "report/report.h"

enum { LOWER_AND_FIRST, SFP_MONITORS, CMIS_ADVERTISING, CMIS_LANES, PARTS };

static uint8_t memory[PARTS][256];
static bool lacks[PARTS];

static bool read_memory(void *context, uint8_t address, uint8_t page, uint32_t offset,
			uint8_t data[MODULE_HALF_PAGE])
{
	int part = address == 0x51 ? SFP_MONITORS : LOWER_AND_FIRST;

	/* The kernel refuses the lower half of any page but the first. */
	ck_assert(!page || offset == MODULE_HALF_PAGE);
	if (page)
		part = page == 0x11 ? CMIS_LANES : CMIS_ADVERTISING;
	memcpy(data, memory[part] + offset, MODULE_HALF_PAGE);
	return !lacks[part];
}

static void put(int part, size_t offset, const char *bytes, size_t count)
{
	memcpy(memory[part] + offset, bytes, count);
}

static void begin(uint8_t identifier, size_t vendor, size_t part, size_t serial)
{
	memset(memory, 0, sizeof(memory));
	memset(lacks, 0, sizeof(lacks));
	memory[LOWER_AND_FIRST][0] = identifier;
	put(LOWER_AND_FIRST, vendor, "Acme Optics     ", 16);
	put(LOWER_AND_FIRST, part, "0123456789ABCDEF", 16);
	put(LOWER_AND_FIRST, serial, "S17             ", 16);
}

static void expect(const char *readings)
{
	json_t *port = json_pack("{s:o}", "module", module_json(decode_module(read_memory, NULL)));
	struct text found = card_module_text(port), right = { "" };

	if (readings)
		right = text_format("Acme Optics, part 0123456789ABCDEF, serial S17%s", readings);
	ck_assert_str_eq(found.text, right.text);
	ck_assert(json_is_null(json_object_get(port, "module")) == !readings);
	json_decref(port);
}

START_TEST(an_sfp_has_its_monitors_at_a_second_address)
{
	begin(_i ? 0x0b : 0x03, 20, 40, 68);
	put(SFP_MONITORS, 96, "\xfa\x80", 2);
	put(SFP_MONITORS, 104, "\x13\x88", 2);
	expect("");
	memory[LOWER_AND_FIRST][92] = 0x60;
	expect(", -5.5 C, receives -3.0 dBm");

	/* A slope of 2 and an offset of 1 degree; and twice the power. */
	memory[LOWER_AND_FIRST][92] = 0x50;
	put(SFP_MONITORS, 84, "\x02\x00\x01\x00", 4);
	put(SFP_MONITORS, 68, "\x40\x00\x00\x00", 4);
	expect(", -10.0 C, receives 0.0 dBm");
	lacks[SFP_MONITORS] = true;
	expect("");
}
END_TEST

START_TEST(a_qsfp_has_four_lanes_unless_it_is_copper)
{
	begin(0x11, 148, 168, 196);
	put(LOWER_AND_FIRST, 22, "\x29\x80", 2);
	put(LOWER_AND_FIRST, 34, "\x27\x10\x13\x88\x03\xe8\x00\x00", 8);
	expect(", 41.5 C, receives 0.0/-3.0/-10.0/-40.0 dBm");
	memory[LOWER_AND_FIRST][147] = 0xa0;
	put(LOWER_AND_FIRST, 22, "\0\0", 2);
	expect("");
}
END_TEST

START_TEST(a_cmis_module_says_which_lanes_it_measures)
{
	begin(0x18, 129, 148, 166);
	put(LOWER_AND_FIRST, 14, "\x37\x00", 2);
	put(CMIS_LANES, 186, "\x27\x10\x03\xe8\x27\x10", 6);
	expect(", 55.0 C");
	memory[CMIS_ADVERTISING][160] = 0x07;
	/* 400GBASE-DR4, once and then twice. What follows the end of the list does not count. */
	put(LOWER_AND_FIRST, 86, "\x11\x1c\x84\x01\xff\x00\x88\x01", 8);
	put(CMIS_ADVERTISING, 176, "\x01\x01", 2);
	expect(", 55.0 C, receives 0.0/-10.0/0.0/-40.0 dBm");
	memory[CMIS_ADVERTISING][176] = 0x11;
	expect(", 55.0 C, receives 0.0/-10.0/0.0/-40.0/-40.0/-40.0/-40.0/-40.0 dBm");
	memset(memory[CMIS_ADVERTISING] + 176, 0, 2);
	memory[LOWER_AND_FIRST][210] = 0xfc;
	expect(", 55.0 C, receives 0.0/-10.0 dBm");
	memory[LOWER_AND_FIRST][2] = 0x80;
	expect("");
}
END_TEST

START_TEST(a_module_that_is_unknown_or_unreadable_is_null)
{
	begin(0x06, 20, 40, 68);
	expect(NULL);
	begin(0x03, 20, 40, 68);
	lacks[LOWER_AND_FIRST] = true;
	expect(NULL);
}
END_TEST

UNIT_GROUP(module)
{
	tcase_add_loop_test(tests, an_sfp_has_its_monitors_at_a_second_address, 0, 2);
	tcase_add_test(tests, a_qsfp_has_four_lanes_unless_it_is_copper);
	tcase_add_test(tests, a_cmis_module_says_which_lanes_it_measures);
	tcase_add_test(tests, a_module_that_is_unknown_or_unreadable_is_null);
}
