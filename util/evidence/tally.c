/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The file that holds the tally. Each run has a shared lock on it, and the last one removes it. */
#include "evidence/sources.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "evidence/descendants.h"

#define ATTEMPTS 20
#define PAUSE_MS 2

/* Another user could raise the counts, and so hide a PD. */
static bool is_private(const struct stat *file)
{
	return S_ISREG(file->st_mode) && file->st_uid == geteuid() &&
	       !(file->st_mode & (S_IWGRP | S_IWOTH));
}

static int open_locked(const char *path)
{
	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
		struct stat file;

		if (fd < 0)
			break;
		/* The last run can have removed it meanwhile. */
		if (!flock(fd, LOCK_SH | LOCK_NB) && !fstat(fd, &file) && file.st_nlink) {
			if (is_private(&file))
				return fd;
			attempt = ATTEMPTS;
		}
		close(fd);
		clock_sleep_ms(PAUSE_MS);
	}
	return -1;
}

struct tally_file tally_open(void)
{
	struct tally_file file = { .path = text_format("/dev/shm/loopnic.tally.%u", geteuid()) };
	void *memory = MAP_FAILED;

	/* The outer run would take our command's PDs for another's, and they are its own. */
	file.fd = descendants_is_inside_run() ? -1 : open_locked(file.path.text);
	if (file.fd >= 0 && !posix_fallocate(file.fd, 0, sizeof(*file.tally)))
		memory = mmap(NULL, sizeof(*file.tally), PROT_READ | PROT_WRITE, MAP_SHARED,
			      file.fd, 0);
	if (memory != MAP_FAILED)
		file.tally = memory;
	return file;
}

void tally_close(struct tally_file *file)
{
	if (file->tally)
		munmap(file->tally, sizeof(*file->tally));
	if (file->fd < 0)
		return;
	if (!flock(file->fd, LOCK_EX | LOCK_NB))
		unlink(file->path.text);
	close(file->fd);
}
