/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whatever a module's memory holds, its JSON is whole, and its figures are in range. */
#include "fuzz.h"
#include "report/report.h"

struct input {
	const uint8_t *data;
	size_t size;
};

static bool read_next(void *context, uint8_t address, uint8_t page, uint32_t offset,
		      uint8_t data[MODULE_HALF_PAGE])
{
	struct input *input = context;

	if (input->size < MODULE_HALF_PAGE)
		return false;
	memcpy(data, input->data, MODULE_HALF_PAGE);
	input->data += MODULE_HALF_PAGE;
	input->size -= MODULE_HALF_PAGE;
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct module module = decode_module(read_next, &(struct input){ data, size });
	json_t *json = module_json(module);

	if (json_object_size(json) != (module.is_known ? 5 : 0) || module.lanes > MAX_LANES)
		abort();
	for (size_t lane = 0; lane < module.lanes; lane++)
		if (!(module.received_dbm[lane] >= -40.001 && module.received_dbm[lane] < 8.2))
			abort();
	json_decref(json);
	return 0;
}
