/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "card/card.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A large resource has a tag and a 16-bit length, a field two letters and an 8-bit length. */
#define VPD_HEADER 3
#define VPD_LARGE 0x80
#define VPD_READ_ONLY 0x90
#define HDR_LANE_BPS 50e9

double pcie_bps(struct pcie pcie)
{
	/* From 64 GT/s there is no line code, and 242 bytes of each flit of 256 carry packets. */
	double share = pcie.gigatransfers < 8	 ? 8.0 / 10
		       : pcie.gigatransfers < 64 ? 128.0 / 130
						 : 242.0 / 256;

	return 1e9 * pcie.gigatransfers * pcie.width * share;
}

struct text pcie_text(struct pcie pcie)
{
	return pcie_bps(pcie) > 0 ? text_format("%gGT/s x%d", pcie.gigatransfers, pcie.width)
				  : (struct text){ "" };
}

/* Up to FDR the kernel gives the rate of signalling; for FDR10, and from EDR, that of data. */
double infiniband_bps(const char *text)
{
	double bps = 1e9 * strtod(text, NULL);

	if (strstr(text, "SDR)") || strstr(text, "DDR)") || strstr(text, "QDR)"))
		return bps * 8 / 10;
	return strstr(text, "FDR)") ? bps * (14.0625 / 14) * 64 / 66 : bps;
}

/*
 * Only root can ask which widths the two ends have enabled, through umad. But every adapter's port
 * has four lanes, and only from HDR on can a cable or a card give it two.
 */
void take_infiniband_rate(const char *text, struct card_info *card)
{
	const char *width = strchr(text, '(');

	card->link_bps = infiniband_bps(text);
	card->lanes = width ? (int)strtol(width + 1, NULL, 10) : 0;
	if (card->lanes > 0)
		card->least_lanes = card->link_bps / card->lanes < HDR_LANE_BPS ? 4 : 2;
}

static struct text find_field(const uint8_t *data, size_t size, const char keyword[2])
{
	struct text value = { "" };

	for (size_t at = 0; at + VPD_HEADER <= size; at += VPD_HEADER + data[at + 2]) {
		size_t length = data[at + 2];

		if (memcmp(data + at, keyword, 2) != 0 || at + VPD_HEADER + length > size)
			continue;
		memcpy(value.text, data + at + VPD_HEADER, length);
		for (length = strlen(value.text); length && value.text[length - 1] == ' '; length--)
			value.text[length - 1] = '\0';
		break;
	}
	return value;
}

struct text vpd_value(const uint8_t *data, size_t size, const char keyword[2])
{
	for (size_t at = 0; at + VPD_HEADER <= size && (data[at] & VPD_LARGE);) {
		size_t length = data[at + 1] | (size_t)data[at + 2] << 8;

		if (data[at] == VPD_READ_ONLY)
			return find_field(data + at + VPD_HEADER,
					  MIN(length, size - at - VPD_HEADER), keyword);
		at += VPD_HEADER + length;
	}
	return (struct text){ "" };
}
