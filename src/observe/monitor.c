/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Learning of changes to the host's network, so that a snapshot need not be taken again.
 *
 * This socket is the only descriptor that our libraries keep open inside a program. The program
 * does not know of it, and may close it and reuse its number. So it is identified before each use.
 */
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "observe/observe.h"

/* After the C library's headers, which this would clash with. */
#include <linux/rtnetlink.h>

#define GROUP(name) (1U << (RTNLGRP_##name - 1))
/* Left to itself, the kernel gives the process id as the address, which the program may want. */
#define ABOVE_PIDS (1U << 31)

/* A daemon that has closed its standard streams expects their numbers from its next open(). */
static int open_above_stderr(void)
{
	int first = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE), moved;

	if (first < 0 || first > STDERR_FILENO)
		return first;
	moved = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	close(first);
	return moved;
}

/* Nothing is read from it, so it does without libnl, whose locks a forked child must not take. */
void monitor_open(struct netlink_monitor *monitor)
{
	struct sockaddr_nl address = {
		.nl_family = AF_NETLINK,
		.nl_groups = GROUP(LINK) | GROUP(NEIGH) | GROUP(IPV4_IFADDR) | GROUP(IPV4_ROUTE) |
			     GROUP(IPV4_RULE) | GROUP(IPV4_NETCONF) | GROUP(IPV6_IFADDR) |
			     GROUP(IPV6_ROUTE) | GROUP(IPV6_RULE) | GROUP(TC),
	};
	int fd = open_above_stderr();
	struct stat file = { 0 };

	*monitor = (struct netlink_monitor){ 0 };
	if (fd < 0)
		return;
	fstat(fd, &file);
	address.nl_pid = (uint32_t)file.st_ino | ABOVE_PIDS;
	if (file.st_ino && !bind(fd, (struct sockaddr *)&address, sizeof(address)))
		*monitor = (struct netlink_monitor){ fd, file.st_dev, file.st_ino };
	else
		close(fd);
}

static bool is_ours(const struct netlink_monitor *monitor)
{
	struct stat file;

	return monitor->inode && !fstat(monitor->fd, &file) && file.st_dev == monitor->device &&
	       file.st_ino == monitor->inode;
}

bool monitor_is_quiet(const struct netlink_monitor *monitor)
{
	struct pollfd changes = { .fd = monitor->fd, .events = POLLIN };

	return is_ours(monitor) && !poll(&changes, 1, 0);
}

void monitor_close(struct netlink_monitor *monitor)
{
	if (is_ours(monitor))
		close(monitor->fd);
	*monitor = (struct netlink_monitor){ 0 };
}
