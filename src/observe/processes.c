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

struct process process_of(int pid)
{
	struct process process = { .pid = pid };

	text_set(process.name, read_line("/proc/%d/comm", pid).text);
	return process;
}

struct process find_process(bool (*matches)(int pid, void *context), void *context)
{
	struct process found = { 0 };
	DIR *processes = opendir("/proc");
	const struct dirent *entry;

	while (processes && !found.pid && (entry = readdir(processes))) {
		int pid = (int)text_to_number(entry->d_name, 0);

		if (pid && matches(pid, context))
			found = process_of(pid);
	}
	if (processes)
		closedir(processes);
	return found;
}

static bool has_name(int pid, void *name)
{
	return !strcmp(process_of(pid).name, name);
}

bool program_is_running(const char *program)
{
	return find_process(has_name, (void *)program).pid;
}

bool is_own_thread(int thread)
{
	return !access(text_format("/proc/self/task/%d", thread).text, F_OK);
}

bool names_provider(int pid, const char *word)
{
	FILE *variables = fopen(text_format("/proc/%d/environ", pid).text, "re");
	char *variable = NULL;
	bool found = false;
	size_t size = 0;

	while (variables && !found && getdelim(&variable, &size, '\0', variables) > 0)
		found = text_begins_with(variable, "FI_PROVIDER=") && strcasestr(variable, word);
	if (variables)
		fclose(variables);
	free(variable);
	return found;
}

bool has_open(int pid, void *file)
{
	DIR *descriptors = opendir(text_format("/proc/%d/fd", pid).text);
	const struct dirent *entry;
	bool found = false;

	while (descriptors && !found && (entry = readdir(descriptors)))
		found = !strcmp(read_link("/proc/%d/fd/%s", pid, entry->d_name).text, file);
	if (descriptors)
		closedir(descriptors);
	return found;
}

static bool find_in_table(const char *table, int port, struct process *holder)
{
	struct text ending = text_format(":%04X", port);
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
			*holder = find_process(
				has_open, text_format("socket:[%s]", column[INODE_COLUMN]).text);
	}
	if (file)
		fclose(file);
	return found;
}

bool find_port_holder(const char *protocol, int port, struct process *holder)
{
	bool found;

	*holder = (struct process){ 0 };
	found = find_in_table(text_format("/proc/net/%s", protocol).text, port, holder);
	return find_in_table(text_format("/proc/net/%s6", protocol).text, port, holder) || found;
}
