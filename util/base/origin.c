/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "config.h"

#include "base/cli.h"

#include <limits.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static char *const *command;
static time_t started;

void origin_set(char *const *arguments)
{
	command = arguments;
	started = time(NULL);
}

char *const *origin_arguments(void)
{
	return command;
}

json_t *origin_json(void)
{
	char host[HOST_NAME_MAX + 1] = "", date[32] = "", *line = text_command_line(command);
	struct tm parts;
	json_t *origin;

	gethostname(host, sizeof(host) - 1);
	strftime(date, sizeof(date), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&started, &parts));
	origin = json_pack("{s:s, s:o, s:s, s:o}", "version", PACKAGE_VERSION, "host",
			   text_json(host), "started", date, "command", text_json(line));
	free(line);
	return origin;
}
