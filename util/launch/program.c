/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "launch/launch.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/cli.h"

/* The caller frees it. NULL if there is none. */
static char *find_on_path(const char *name)
{
	const char *setting = getenv("PATH");
	char *folders = cli_need(strdup(setting ? setting : "/bin:/usr/bin")), *rest = folders;
	char *path = strchr(name, '/') ? cli_need(strdup(name)) : NULL;

	while (rest && !path) {
		const char *folder = strsep(&rest, ":");

		path = cli_format("%s/%s", *folder ? folder : ".", name);
		if (access(path, X_OK)) {
			free(path);
			path = NULL;
		}
	}
	free(folders);
	return path;
}

/* It is the interpreter that reads LD_PRELOAD. */
static bool lacks_interpreter(int fd)
{
	ElfW(Ehdr) header;
	ElfW(Phdr) segment;

	if (read(fd, &header, sizeof(header)) != sizeof(header) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phentsize != sizeof(segment) ||
	    lseek(fd, (off_t)header.e_phoff, SEEK_SET) < 0)
		return false;
	for (int i = 0; i < header.e_phnum; i++)
		if (read(fd, &segment, sizeof(segment)) != sizeof(segment) ||
		    segment.p_type == PT_INTERP)
			return false;
	return true;
}

static const char *obstacle(const char *path)
{
	struct stat file;
	bool is_static;
	int fd;

	if (stat(path, &file) || !S_ISREG(file.st_mode))
		return NULL;
	if (((file.st_mode & S_ISUID) && file.st_uid != getuid()) ||
	    ((file.st_mode & S_ISGID) && file.st_gid != getgid()))
		return "is setuid or setgid";
	if (getuid() && getxattr(path, "security.capability", NULL, 0) > 0)
		return "has file capabilities";
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	is_static = lacks_interpreter(fd);
	close(fd);
	return is_static ? "is statically linked" : NULL;
}

void program_check_pinnable(const char *name, struct findings *findings)
{
	char *path = find_on_path(name);
	const char *cause = path ? obstacle(path) : NULL;

	if (cause)
		add_finding(findings, FINDING_CANNOT_PIN, fix_steer(),
			    "%s %s, so it takes no preloaded library and cannot be pinned. Give "
			    "it {dev}, {gid}, {addr} or {peer} as arguments, or steer the host.",
			    path, cause);
	free(path);
}
