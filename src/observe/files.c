/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Small files of sysfs and procfs. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "observe/observe.h"

ssize_t read_file(const char *path, char *buffer, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	ssize_t length = 0, got;

	if (fd < 0)
		return -errno;
	while ((got = read(fd, buffer + length, size - (size_t)length)) > 0)
		length += got;
	if (got < 0)
		length = -errno;
	close(fd);
	return length == (ssize_t)size ? -EFBIG : length;
}

struct text read_line(const char *path_format, ...)
{
	struct text line = { "" };
	char path[PATH_MAX];
	va_list args;
	int fd;

	va_start(args, path_format);
	vsnprintf(path, sizeof(path), path_format, args);
	va_end(args);

	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return line;
	if (read(fd, line.text, sizeof(line.text) - 1) > 0)
		line.text[strcspn(line.text, "\n")] = '\0';
	close(fd);
	return line;
}

struct text read_link(const char *path_format, ...)
{
	char path[PATH_MAX], target[PATH_MAX];
	struct text name = { "" };
	ssize_t length;
	va_list args;

	va_start(args, path_format);
	vsnprintf(path, sizeof(path), path_format, args);
	va_end(args);

	length = readlink(path, target, sizeof(target) - 1);
	if (length > 0) {
		target[length] = '\0';
		text_set(name.text, basename(target));
	}
	return name;
}
