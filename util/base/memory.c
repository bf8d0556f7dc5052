/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "base/system.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "observe/observe.h"

#define KIB 1024
#define NO_LIMIT (INT64_MAX / KIB)

struct cgroup_files {
	const char *controller, *limit, *usage, *cache;
};

/* The number behind @label, which begins with a newline, in a file of such lines. */
static int64_t read_field(const char *path, const char *label, int64_t otherwise)
{
	char text[16384] = "\n";
	const char *found =
		read_file(path, text + 1, sizeof(text) - 1) > 0 ? strstr(text, label) : NULL;

	return found ? strtoll(found + strlen(label), NULL, 10) : otherwise;
}

/* The kernel drops a group's cached files before it kills anything. */
static int64_t room_in_group(const char *folder, const struct cgroup_files *files)
{
	int64_t limit = text_to_number(read_line("%s/%s", folder, files->limit).text, -1);
	int64_t used = text_to_number(read_line("%s/%s", folder, files->usage).text, 0);
	int64_t cache = read_field(text_format("%s/memory.stat", folder).text, files->cache, 0);

	return limit < 0 ? INT64_MAX : limit - MAX(used - cache, 0);
}

int64_t memory_room_in_cgroups(const char *mount, char *membership)
{
	static const struct cgroup_files versions[] = {
		{ "", "memory.max", "memory.current", "\ninactive_file " },
		{ "memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
		  "\ntotal_inactive_file " },
	};
	int64_t room = INT64_MAX;

	while (membership) {
		char *group = strsep(&membership, "\n");
		const char *controller = strsep(&group, ":") ? strsep(&group, ":") : NULL;

		for (size_t i = 0; controller && group && i < ARRAY_SIZE(versions); i++) {
			char *end = group + strlen(group);

			for (; end && !strcmp(controller, versions[i].controller);
			     end = strrchr(group, '/')) {
				*end = '\0';
				room = MIN(room, room_in_group(text_format("%s/%s%s", mount,
									   controller, group)
								       .text,
							       &versions[i]));
			}
		}
	}
	return room;
}

static int64_t room_under(int resource, const char *used_label)
{
	struct rlimit limit;

	if (getrlimit(resource, &limit) || limit.rlim_cur > INT64_MAX)
		return INT64_MAX;
	return (int64_t)limit.rlim_cur - KIB * read_field("/proc/self/status", used_label, 0);
}

struct memory_room memory_room(void)
{
	char membership[8192] = "";
	bool is_member = read_file("/proc/self/cgroup", membership, sizeof(membership)) > 0;
	const struct memory_room rooms[] = {
		{ KIB * read_field("/proc/meminfo", "\nMemAvailable:", NO_LIMIT),
		  "the host's free memory" },
		{ is_member ? memory_room_in_cgroups("/sys/fs/cgroup", membership) : INT64_MAX,
		  "the control group's memory limit" },
		{ room_under(RLIMIT_AS, "\nVmSize:"), "ulimit -v" },
		{ room_under(RLIMIT_DATA, "\nVmData:"), "ulimit -d" },
	};
	struct memory_room least = rooms[0];

	for (size_t i = 1; i < ARRAY_SIZE(rooms); i++)
		if (rooms[i].bytes < least.bytes)
			least = rooms[i];
	least.bytes = MAX(least.bytes, 0);
	return least;
}
