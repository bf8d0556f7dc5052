/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A client that awaits its connection in one of three ways. loopnic_listener serves it. */
#include <poll.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shared.h"

/* A thread that has been joined can stay in /proc for a moment. */
#define THREAD_EXIT_MS 2000

static bool waits_by(const char *way)
{
	return !strcmp(ft_options.operation, way);
}

/* Two more than its threads. */
static nlink_t task_links(void)
{
	struct stat folder;

	return stat("/proc/self/task", &folder) ? 0 : folder.st_nlink;
}

static int expect_task_links(nlink_t count)
{
	int64_t deadline = ft_now_ms() + THREAD_EXIT_MS;

	while (task_links() != count && ft_now_ms() < deadline)
		usleep(1000);
	FT_EXPECT(count && task_links() == count);
	return 0;
}

/* exit(), so that libfabric unloads the layer in a process that lacks the parent's threads. */
static int fork_and_exit(void)
{
	pid_t child = fork();
	int status;

	if (!child) {
		alarm(FT_TIMEOUT_MS / 1000);
		exit(0);
	}
	FT_EXPECT(child > 0 && waitpid(child, &status, 0) == child && status == 0);
	return 0;
}

static int await_connection(struct ft_link *link, nlink_t tasks)
{
	int64_t deadline = ft_now_ms() + FT_TIMEOUT_MS;
	struct pollfd queue = { .fd = -1, .events = POLLIN };
	struct fi_eq_cm_entry entry;
	uint32_t event;
	ssize_t ret;

	if (waits_by("descriptor"))
		FT_TRY(fi_control(&link->eq->fid, FI_GETWAIT, &queue.fd));
	ret = fi_eq_read(link->eq, &event, &entry, sizeof(entry), 0);
	if (waits_by("descriptor"))
		FT_TRY(fork_and_exit());
	else if (link->info->ep_attr->protocol != FI_PROTO_IWARP)
		FT_TRY(expect_task_links(tasks));
	if (ft_options.keep)
		exit(ret != -FI_EAGAIN);

	if (ret == -FI_EAGAIN && waits_by("sread"))
		ret = fi_eq_sread(link->eq, &event, &entry, sizeof(entry), FT_TIMEOUT_MS, 0);
	while (ret == -FI_EAGAIN && !waits_by("sread") && ft_now_ms() < deadline) {
		poll(&queue, 1, waits_by("descriptor") ? FT_TIMEOUT_MS : 10);
		ret = fi_eq_read(link->eq, &event, &entry, sizeof(entry), 0);
	}
	FT_TRY(ret);
	FT_EXPECT(event == FI_CONNECTED);
	return 0;
}

static int call(struct ft_link *link)
{
	nlink_t tasks;

	FT_EXPECT(waits_by("sread") || waits_by("read") || waits_by("descriptor"));
	FT_TRY(ft_getinfo(ft_options.server, &link->info));
	FT_TRY(ft_open_domain(link));
	FT_TRY(ft_open_endpoint(link));
	/* NOLINTNEXTLINE(cert-env33-c): the command is the caller's own */
	FT_EXPECT(!ft_options.command || !system(ft_options.command));
	tasks = task_links();
	FT_TRY(fi_connect(link->ep, link->info->dest_addr, NULL, 0));
	FT_TRY(await_connection(link, tasks));
	FT_TRY(expect_task_links(tasks));
	return ft_exchange(link, true, 0);
}

int main(int argc, char **argv)
{
	struct ft_link link = { 0 };
	int ret;

	ft_parse_options(argc, argv,
			 "Connects to SERVER, waiting by -o sread, read or descriptor, and gains\n"
			 "no thread by it. With -k it exits while the attempt is open.");
	ret = call(&link);
	ft_close(&link);
	return ret ? 1 : 0;
}
