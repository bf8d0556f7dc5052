/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finding the process behind a name or a socket, in procfs. */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "observe/observe.h"

/* Of /proc/net/tcp and udp, counted from 0. */
#define LOCAL_ADDRESS_COLUMN 1
#define INODE_COLUMN 9

struct rig_process rig_process_of(int pid)
{
	struct rig_process process = { .pid = pid };

	rig_set(process.name, rig_read_line("/proc/%d/comm", pid).text);
	return process;
}

struct rig_process rig_find_process(bool (*matches)(int pid, void *context), void *context)
{
	struct rig_process found = { 0 };
	DIR *processes = opendir("/proc");
	const struct dirent *entry;

	while (processes && !found.pid && (entry = readdir(processes))) {
		int pid = (int)rig_number(entry->d_name, 0);

		if (pid && matches(pid, context))
			found = rig_process_of(pid);
	}
	if (processes)
		closedir(processes);
	return found;
}

static bool has_name(int pid, void *name)
{
	return !strcmp(rig_process_of(pid).name, name);
}

bool rig_is_running(const char *program)
{
	return rig_find_process(has_name, (void *)program).pid;
}

bool rig_is_own_thread(int thread)
{
	return !access(rig_format("/proc/self/task/%d", thread).text, F_OK);
}

bool rig_names_provider(int pid, const char *word)
{
	FILE *variables = fopen(rig_format("/proc/%d/environ", pid).text, "re");
	char *variable = NULL;
	bool found = false;
	size_t size = 0;

	while (variables && !found && getdelim(&variable, &size, '\0', variables) > 0)
		found = rig_begins_with(variable, "FI_PROVIDER=") && strcasestr(variable, word);
	if (variables)
		fclose(variables);
	free(variable);
	return found;
}

bool rig_has_open(int pid, void *file)
{
	DIR *descriptors = opendir(rig_format("/proc/%d/fd", pid).text);
	const struct dirent *entry;
	bool found = false;

	while (descriptors && !found && (entry = readdir(descriptors)))
		found = !strcmp(rig_read_link("/proc/%d/fd/%s", pid, entry->d_name).text, file);
	if (descriptors)
		closedir(descriptors);
	return found;
}

static bool find_in_table(const char *table, int port, struct rig_process *holder)
{
	struct rig_text ending = rig_format(":%04X", port);
	FILE *file = fopen(table, "re");
	bool found = false;
	char line[512];

	while (file && !holder->pid && fgets(line, sizeof(line), file)) {
		char *column[INODE_COLUMN + 1], *rest;

		for (int i = 0; i <= INODE_COLUMN; i++)
			column[i] = strtok_r(i ? NULL : line, " ", &rest);
		if (!column[INODE_COLUMN] || !strstr(column[LOCAL_ADDRESS_COLUMN], ending.text))
			continue;
		found = true;
		/* A socket that has been closed has no inode. */
		if (strcmp(column[INODE_COLUMN], "0") != 0)
			*holder = rig_find_process(
				rig_has_open, rig_format("socket:[%s]", column[INODE_COLUMN]).text);
	}
	if (file)
		fclose(file);
	return found;
}

bool rig_find_port_holder(const char *protocol, int port, struct rig_process *holder)
{
	bool found;

	*holder = (struct rig_process){ 0 };
	found = find_in_table(rig_format("/proc/net/%s", protocol).text, port, holder);
	return find_in_table(rig_format("/proc/net/%s6", protocol).text, port, holder) || found;
}
