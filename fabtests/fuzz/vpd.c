/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A value from a card's vital product data is a part of that data. */
#include "fuzz.h"
#include "card/card.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct text value = vpd_value(data, size, "SN");

	if (*value.text && !memmem(data, size, value.text, strlen(value.text)))
		abort();
	return 0;
}
