/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "base/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_LINKS 40

struct output {
	struct output *next;
	const char *option, *path;
	char *folder, *target; /* with symbolic links followed */
	int stream;	       /* open, if it cannot be replaced; else -1 */
	mode_t mode;
	const char *draft_path; /* set if the drafts have a fixed name */
};

struct draft {
	const struct output *output;
	char *path;
	int fd, error;
};

static struct output *outputs;

/* realpath() would refuse a file that is not there yet, also at the end of a link. */
static bool resolve(struct output *output, const char *path, int links)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
	char *folder = cli_need(slash ? strndup(path, (size_t)(name - path)) : strdup("."));
	char link[PATH_MAX] = "", *next;
	bool resolved;

	free(output->folder);
	output->folder = realpath(folder, NULL);
	free(folder);
	if (!output->folder || !*name)
		return false;
	free(output->target);
	output->target = cli_format("%s/%s", output->folder, name);
	/* The links under /proc, such as that of /dev/stdout, stand for open files. */
	if (links == MOST_LINKS || text_begins_with(output->folder, "/proc/") ||
	    readlink(output->target, link, sizeof(link) - 1) < 0)
		return true;
	next = *link == '/' ? cli_need(strdup(link)) : cli_format("%s/%s", output->folder, link);
	resolved = resolve(output, next, links + 1);
	free(next);
	return resolved;
}

static int create_beside(const struct output *output, char **path)
{
	if (output->draft_path) {
		*path = cli_need(strdup(output->draft_path));
		unlink(*path);
		return open(*path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	}
	*path = cli_format("%s/.fi_loopnic-XXXXXX", output->folder);
	return mkostemp(*path, O_CLOEXEC);
}

static bool folder_is_writable(const struct output *output)
{
	char *path;
	int fd = create_beside(output, &path);

	if (fd >= 0) {
		unlink(path);
		close(fd);
	}
	free(path);
	return fd >= 0;
}

static bool examine(struct output *output)
{
	mode_t mask = umask(0);
	struct stat status;

	umask(mask);
	output->mode = 0666 & ~mask;
	if (!stat(output->path, &status) && S_ISDIR(status.st_mode))
		return errno = EISDIR, false;
	if (!resolve(output, output->path, 0))
		return false;
	if (lstat(output->target, &status))
		return errno == ENOENT && folder_is_writable(output);
	output->mode = status.st_mode & 0777;
	if (S_ISREG(status.st_mode))
		return !eaccess(output->target, W_OK);
	output->stream = open(output->target, O_WRONLY | O_APPEND | O_CLOEXEC);
	return output->stream >= 0;
}

struct output *output_prepare(const char *option, const char *path)
{
	struct output *output = cli_need(malloc(sizeof(*output)));

	*output = (struct output){ outputs, option, path, .stream = -1 };
	outputs = output;
	errno = ENOENT;
	if (!examine(output))
		cli_usage_error("%s: cannot write %s: %s", option, path, strerror(errno));
	for (const struct output *other = output->next; other; other = other->next)
		if (output->stream < 0 && !strcmp(other->target, output->target))
			cli_usage_error("%s and %s name the same file, %s", other->option, option,
					path);
	return output;
}

bool output_is_replaceable(const struct output *output)
{
	return output->stream < 0;
}

const char *output_path(const struct output *output)
{
	return output->path;
}

static int open_in_place(const struct output *output)
{
	return open(output->target, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, output->mode);
}

/* Where the user may write the file but not its folder, the file is written in place. */
static int open_draft(struct draft *draft)
{
	int fd;

	if (draft->output->stream >= 0)
		return dup(draft->output->stream);
	fd = create_beside(draft->output, &draft->path);
	if (fd >= 0)
		return fd;
	free(draft->path);
	draft->path = NULL;
	return errno == EACCES || errno == EROFS ? open_in_place(draft->output) : -1;
}

static ssize_t write_draft(void *cookie, const char *data, size_t size)
{
	struct draft *draft = cookie;

	if (draft->fd < 0 && !draft->error && (draft->fd = open_draft(draft)) < 0)
		draft->error = errno;
	for (size_t done = 0; done < size && !draft->error;) {
		ssize_t written = write(draft->fd, data + done, size - done);

		if (written >= 0)
			done += (size_t)written;
		else if (errno != EINTR)
			draft->error = errno;
	}
	return draft->error ? 0 : (ssize_t)size;
}

static bool copy_in_place(const struct draft *draft)
{
	int fd = open_in_place(draft->output);
	ssize_t copied = 1;

	for (off_t offset = 0; fd >= 0 && copied > 0;)
		copied = sendfile(fd, draft->fd, &offset, INT_MAX);
	return fd >= 0 && !close(fd) && !copied;
}

/* rename() fails on a bind-mounted file, and on another user's in /tmp, so those are copied. */
static bool replace(const struct draft *draft)
{
	fchmod(draft->fd, draft->output->mode);
	if (fsync(draft->fd))
		return false;
	return !rename(draft->path, draft->output->target) ||
	       ((errno == EBUSY || errno == EPERM) && copy_in_place(draft));
}

static int close_draft(void *cookie)
{
	struct draft *draft = cookie;
	int error = draft->error;

	if (draft->path && !error && !replace(draft))
		error = errno;
	if (draft->path)
		unlink(draft->path);
	if (draft->fd >= 0 && close(draft->fd) && !error)
		error = errno;
	free(draft->path);
	free(draft);
	errno = error;
	return error ? EOF : 0;
}

FILE *output_begin(struct output *output)
{
	struct draft *draft = cli_need(malloc(sizeof(*draft)));

	*draft = (struct draft){ output, .fd = -1 };
	return cli_need(fopencookie(
		draft, "w", (cookie_io_functions_t){ .write = write_draft, .close = close_draft }));
}

int output_replace(const char *path, const char *draft_path, mode_t mode, const char *text)
{
	struct output output = {
		.target = (char *)path, .stream = -1, .mode = mode, .draft_path = draft_path
	};
	FILE *file = output_begin(&output);

	fputs(text, file);
	return fclose(file) ? -errno : 0;
}

bool output_reserve_standard_streams(void)
{
	bool has_stdout = fcntl(STDOUT_FILENO, F_GETFD) >= 0;

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
			exit(CLI_CANNOT_TELL);
	return has_stdout;
}
