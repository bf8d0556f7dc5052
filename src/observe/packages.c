/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which distribution this is, and what is not installed. */
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "observe/observe.h"

void rig_read_os_release(FILE *file, struct rig_host *host)
{
	struct rig_text line, id = { "" }, like = { "" };

	while (file && fgets(line.text, sizeof(line.text), file)) {
		char *rest, *name = strtok_r(line.text, "=", &rest),
			    *value = strtok_r(NULL, "\"'\r\n", &rest);

		if (value && !strcmp(name, "ID"))
			rig_set(id.text, value);
		else if (value && !strcmp(name, "ID_LIKE"))
			rig_set(like.text, value);
	}
	rig_set(host->distribution,
		rig_format("%s %s", *id.text ? id.text : "linux", like.text).text);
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
	struct rig_text folder = rig_format("/lib/modules/%s", kernel),
			name = rig_format("/%s.ko", module), line;
	FILE *built_in = fopen(rig_format("%s/modules.builtin", folder.text).text, "re");
	bool lacks = built_in && access(rig_format("/sys/module/%s", module).text, F_OK);

	while (lacks && fgets(line.text, sizeof(line.text), built_in))
		lacks = !strstr(line.text, name.text);
	if (built_in)
		fclose(built_in);
	return lacks && !matches_a_file(rig_format("%s/*{,/*,{,/*}/drivers/infiniband/sw/*}%s*",
						   folder.text, name.text)
						.text);
}

void rig_observe_packages(struct rig_host *host)
{
	FILE *release = fopen("/etc/os-release", "re");
	struct utsname system;

	if (!uname(&system))
		rig_set(host->kernel, system.release);
	rig_read_os_release(release, host);
	if (release)
		fclose(release);
	for (enum rig_transport i = RIG_ROCE; i <= RIG_IWARP; i++)
		host->lacks_soft_module[i] = lacks_module(host->kernel, rig_soft_driver(i)->module);
	host->lacks_opensm = !matches_a_file("{,/usr,/usr/local}/{bin,sbin}/opensm");
}
