/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Open MPI keeps a window that ranks of one host share in a file, and removes the name at once.
 * So it is given a folder of its own for them, whose time of change tells that there was one.
 */
#include "evidence/sources.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cli.h"

static const char *const variables[] = { "OMPI_MCA_osc_sm_backing_directory",
					 "OMPI_MCA_osc_rdma_backing_directory" };

char *windows_watch(void)
{
	static const struct timespec long_ago[2];
	const char *parent = getenv(variables[0]) ?: getenv(variables[1]) ?: "/dev/shm";
	char *folder = cli_format("%s/loopnic-XXXXXX", parent);

	/* Without the folder, Open MPI cannot make such a window at all. */
	if (mkdtemp(folder)) {
		/* The command may change its user. */
		chmod(folder, S_ISVTX | 0733);
		utimensat(AT_FDCWD, folder, long_ago, 0);
	}
	for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
		setenv(variables[i], folder, 1);
	return folder;
}

bool windows_finish(char *folder)
{
	DIR *files = folder ? opendir(folder) : NULL;
	struct stat status = { 0 };

	if (files) {
		fstat(dirfd(files), &status);
		/* A rank that was killed can have left its file. */
		for (const struct dirent *file; (file = readdir(files));)
			unlinkat(dirfd(files), file->d_name, 0);
		closedir(files);
		rmdir(folder);
	}
	free(folder);
	return status.st_mtime;
}
