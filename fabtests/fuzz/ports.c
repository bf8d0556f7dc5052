/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "fuzz.h"
#include "decide/loop.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct rig_loop_names names, again;
	struct rig_text text;

	if (!rig_parse_ports((const char *)data, size, &names))
		return 0;
	text = rig_format("%s,%s", names.name[0], names.name[1]);
	if (!rig_parse_ports(text.text, strlen(text.text), &again) ||
	    strcmp(names.name[0], again.name[0]) != 0 || strcmp(names.name[1], again.name[1]) != 0)
		abort();
	free(rig_command_line((char *[]){ text.text, NULL }));
	return 0;
}
