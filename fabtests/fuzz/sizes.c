/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "fuzz.h"
#include "model/units.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct units_sizes sizes = { 0 };
	bool is_percentage;
	size_t again;
	double value;

	if (!units_parse_sizes(text, &sizes))
		sizes.count = 0;
	for (size_t i = 0; i < sizes.count; i++)
		if ((i && sizes.size[i] <= sizes.size[i - 1]) ||
		    !units_parse_size(units_size_text(sizes.size[i]).text, &again) ||
		    again != sizes.size[i])
			abort();
	if (units_parse_time(text, 1, &value) && value <= 0)
		abort();
	if (units_parse_rate(text, &value, &is_percentage) && value <= 0)
		abort();
	free(text);
	return 0;
}
