/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which distribution this is, and what is not installed. */
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "observe/observe.h"

void read_os_release(FILE *file, struct host *host)
{
	struct text line, id = { "" }, like = { "" };

	while (file && fgets(line.text, sizeof(line.text), file)) {
		char *rest, *name = strtok_r(line.text, "=", &rest),
			    *value = strtok_r(NULL, "\"'\r\n", &rest);

		if (value && !strcmp(name, "ID"))
			text_set(id.text, value);
		else if (value && !strcmp(name, "ID_LIKE"))
			text_set(like.text, value);
	}
	text_set(host->distribution,
		 text_format("%s %s", *id.text ? id.text : "linux", like.text).text);
}

static bool matches_a_file(const char *pattern)
{
	glob_t found;
	bool any = !glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &found);

	globfree(&found);
	return any;
}

/* A container has no modules to look at. One that is built in is listed, and has no file. */
static bool lacks_module(const char *kernel, const char *module)
{
	struct text folder = text_format("/lib/modules/%s", kernel),
		    name = text_format("/%s.ko", module), line;
	FILE *built_in = fopen(text_format("%s/modules.builtin", folder.text).text, "re");
	bool lacks = built_in && access(text_format("/sys/module/%s", module).text, F_OK);

	while (lacks && fgets(line.text, sizeof(line.text), built_in))
		lacks = !strstr(line.text, name.text);
	if (built_in)
		fclose(built_in);
	return lacks && !matches_a_file(text_format("%s/*{,/*,{,/*}/drivers/infiniband/sw/*}%s*",
						    folder.text, name.text)
						.text);
}

void observe_packages(struct host *host)
{
	FILE *release = fopen("/etc/os-release", "re");
	struct utsname system;

	if (!uname(&system))
		text_set(host->kernel, system.release);
	read_os_release(release, host);
	if (release)
		fclose(release);
	for (enum transport i = TRANSPORT_ROCE; i <= TRANSPORT_IWARP; i++)
		host->lacks_soft_module[i] = lacks_module(host->kernel, soft_driver_for(i)->module);
	host->lacks_opensm = !matches_a_file("{,/usr,/usr/local}/{bin,sbin}/opensm");
}
