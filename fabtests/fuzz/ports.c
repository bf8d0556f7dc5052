/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "fuzz.h"
#include "decide/loop.h"

static void check_group(const uint8_t *data, size_t size)
{
	char *group = strndup((const char *)data, size);
	size_t count = rig_group_size(group);
	struct rig_loop_names names = rig_group_pair(group, 0, count - 1);

	if (count && (!*names.name[0] || !*names.name[1]))
		abort();
	free(group);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct rig_loop_names names, again;
	struct rig_text text;

	check_group(data, size);
	if (!rig_parse_ports((const char *)data, size, &names))
		return 0;
	text = rig_format("%s,%s", names.name[0], names.name[1]);
	if (!rig_parse_ports(text.text, strlen(text.text), &again) ||
	    strcmp(names.name[0], again.name[0]) != 0 || strcmp(names.name[1], again.name[1]) != 0)
		abort();
	free(rig_command_line((char *[]){ text.text, NULL }));
	return 0;
}
