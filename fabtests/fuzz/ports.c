/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "fuzz.h"
#include "decide/loop.h"

static void check_group(const uint8_t *data, size_t size)
{
	char *group = strndup((const char *)data, size);
	size_t count = group_name_count(group);
	struct loop_names names = group_pair(group, 0, count - 1);

	if (count && (!*names.name[0] || !*names.name[1]))
		abort();
	free(group);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct loop_names names, again;
	struct text text;

	check_group(data, size);
	if (!parse_loop_names((const char *)data, size, &names))
		return 0;
	text = text_format("%s,%s", names.name[0], names.name[1]);
	if (!parse_loop_names(text.text, strlen(text.text), &again) ||
	    strcmp(names.name[0], again.name[0]) != 0 || strcmp(names.name[1], again.name[1]) != 0)
		abort();
	free(command_line((char *[]){ text.text, NULL }));
	return 0;
}
