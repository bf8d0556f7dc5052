/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A module's memory, as SFF-8472 (SFP), SFF-8636 (QSFP) and CMIS lay it out. No I/O. */
#include "card/card.h"

#include <endian.h>
#include <math.h>
#include <string.h>

#define MAIN_ADDRESS 0x50
#define SFP_MONITOR_ADDRESS 0x51
#define TEXT_BYTES 16

#define SFP_HAS_MONITORS 0x40
#define SFP_CALIBRATED_EXTERNALLY 0x10
#define SFP_NEEDS_ADDRESS_CHANGE 0x04
#define QSFP_FIRST_COPPER_TECHNOLOGY 0xa0
#define CMIS_HAS_ONE_PAGE 0x80
#define CMIS_MEASURES_RX_POWER 0x04
#define CMIS_APPLICATIONS 8 /* in the lower half */
#define CMIS_LIST_END 0xff

/* As a module shows it: the lower half, and one of the upper pages. */
struct memory {
	module_reader *read;
	void *context;
	uint8_t byte[2 * MODULE_HALF_PAGE];
};

static bool turn_to(struct memory *memory, uint8_t page)
{
	return memory->read(memory->context, MAIN_ADDRESS, page, MODULE_HALF_PAGE,
			    memory->byte + MODULE_HALF_PAGE);
}

static uint16_t word_at(const uint8_t *at)
{
	return (uint16_t)(at[0] << 8 | at[1]);
}

static void copy_text(char *to, const uint8_t *from)
{
	size_t length = strnlen((const char *)from, TEXT_BYTES);

	while (length && from[length - 1] == ' ')
		length--;
	memcpy(to, from, length);
}

static void take_names(struct module *module, const uint8_t *vendor, const uint8_t *part,
		       const uint8_t *serial)
{
	module->is_known = true;
	copy_text(module->vendor, vendor);
	copy_text(module->part, part);
	copy_text(module->serial, serial);
}

/* In 1/256 of a degree. A module with no sensor shows 0. */
static void take_temperature(struct module *module, double count)
{
	module->has_temperature = count != 0;
	module->celsius = count / 256;
}

/* In tenths of a microwatt. No light at all shows as the least that can be measured, -40 dBm. */
static void add_lane(struct module *module, double count)
{
	module->received_dbm[module->lanes++] = 10 * log10(fmin(fmax(count, 1), UINT16_MAX) / 1e4);
}

/* Five floats, from the fourth power down. */
static double polynomial(const uint8_t *coefficients, double x)
{
	double sum = 0;

	for (size_t i = 0; i < 5; i++) {
		union {
			uint32_t bits;
			float value;
		} coefficient;

		memcpy(&coefficient, coefficients + 4 * i, sizeof(coefficient));
		coefficient.bits = be32toh(coefficient.bits);
		sum = sum * x + coefficient.value;
	}
	return sum;
}

static void decode_sfp(struct memory *memory, struct module *module)
{
	const uint8_t *byte = memory->byte, monitors = byte[92];
	double temperature, power;

	take_names(module, byte + 20, byte + 40, byte + 68);
	if (!(monitors & SFP_HAS_MONITORS) || (monitors & SFP_NEEDS_ADDRESS_CHANGE) ||
	    !memory->read(memory->context, SFP_MONITOR_ADDRESS, 0, 0, memory->byte))
		return;
	temperature = (int16_t)word_at(byte + 96);
	power = word_at(byte + 104);
	if (monitors & SFP_CALIBRATED_EXTERNALLY) {
		temperature = temperature * word_at(byte + 84) / 256 + (int16_t)word_at(byte + 86);
		power = polynomial(byte + 56, power);
	}
	take_temperature(module, temperature);
	add_lane(module, power);
}

static void decode_qsfp(struct memory *memory, struct module *module)
{
	const uint8_t *byte = memory->byte;

	if (!turn_to(memory, 0))
		return;
	take_names(module, byte + 148, byte + 168, byte + 196);
	take_temperature(module, (int16_t)word_at(byte + 22));
	for (size_t lane = 0; byte[147] < QSFP_FIRST_COPPER_TECHNOLOGY && lane < 4; lane++)
		add_lane(module, word_at(byte + 34 + 2 * lane));
}

/*
 * With page 1 in view: the media lanes that the module's applications use, a bit for each. Each
 * application gives its number of lanes, and the lanes on which it may begin.
 */
static unsigned int cmis_media_lanes(const uint8_t *byte)
{
	unsigned int lanes = 0;

	for (size_t i = 0; i < CMIS_APPLICATIONS && byte[86 + 4 * i] != CMIS_LIST_END; i++)
		for (int lane = 0; lane < (byte[88 + 4 * i] & 0x0f); lane++)
			lanes |= (unsigned int)byte[176 + i] << lane;
	return lanes ? lanes : UINT8_MAX;
}

static void decode_cmis(struct memory *memory, struct module *module)
{
	const uint8_t *byte = memory->byte;
	uint8_t absent_lanes;

	if (!turn_to(memory, 0))
		return;
	take_names(module, byte + 129, byte + 148, byte + 166);
	absent_lanes = byte[210];
	if (byte[2] & CMIS_HAS_ONE_PAGE)
		return;
	take_temperature(module, (int16_t)word_at(byte + 14));
	if (!turn_to(memory, 0x01) || !(byte[160] & CMIS_MEASURES_RX_POWER))
		return;
	/* A module need not mark the lanes that it lacks. */
	absent_lanes |= (uint8_t)~cmis_media_lanes(byte);
	if (!turn_to(memory, 0x11))
		return;
	for (size_t lane = 0; lane < MAX_LANES; lane++)
		if (!(absent_lanes & 1 << lane))
			add_lane(module, word_at(byte + 186 + 2 * lane));
}

struct module decode_module(module_reader *read, void *context)
{
	/* By the identifiers of SFF-8024. */
	static void (*const decoders[UINT8_MAX + 1])(struct memory *, struct module *) = {
		[0x02] = decode_sfp,  [0x03] = decode_sfp,  [0x0b] = decode_sfp,
		[0x0c] = decode_qsfp, [0x0d] = decode_qsfp, [0x11] = decode_qsfp,
		[0x18] = decode_cmis, [0x19] = decode_cmis, [0x1b] = decode_cmis,
		[0x1e] = decode_cmis, [0x1f] = decode_cmis, [0x20] = decode_cmis,
	};
	struct memory memory = { read, context };
	struct module module = { 0 };

	if (read(context, MAIN_ADDRESS, 0, 0, memory.byte) && decoders[memory.byte[0]])
		decoders[memory.byte[0]](&memory, &module);
	return module;
}
