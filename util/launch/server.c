/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "launch/launch.h"

#include <dirent.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"
#include "evidence/descendants.h"
#include "observe/netlink.h"
#include "observe/observe.h"

/* After the C library's headers, which this would clash with. */
#include <linux/inet_diag.h>

/* Many servers make their QP just before they listen, and their client must not come early. */
#define WAITING_MS 2000

struct inodes {
	LIST_OF(uint32_t) list;
};

static int add_inode(struct nlmsghdr *reply, void *inodes)
{
	const struct inet_diag_msg *socket = nlmsg_data(reply);

	*cli_append(((struct inodes *)inodes)->list) = socket->idiag_inode;
	return 0;
}

static bool is_own_holder(int pid, void *inodes)
{
	if (descendants_owner_of(pid) != OWNER_COMMAND)
		return false;
	list_foreach(inode, ((struct inodes *)inodes)->list)
		if (has_open(pid, text_format("socket:[%u]", *inode).text))
			return true;
	return false;
}

static bool listens_by_tcp(void)
{
	struct inodes inodes = { 0 };
	bool found;

	netlink_dump_tcp(1 << TCP_LISTEN, add_inode, &inodes);
	found = inodes.list.count && find_process(is_own_holder, &inodes).pid;
	free(inodes.list.items);
	return found;
}

static bool is_own(int thread)
{
	return thread > 0 && descendants_owner_of(thread) == OWNER_COMMAND;
}

static bool listens_by_rdma_cm(const struct resources *resources)
{
	list_foreach(id, resources->cm_ids)
		if (id->listening && is_own(id->pid))
			return true;
	return false;
}

/* Of the process that @thread belongs to. A thread that waits for a CPU or a disk is not asleep. */
static bool all_threads_sleep(int thread)
{
	DIR *threads = opendir(text_format("/proc/%d/task", thread).text);
	const struct dirent *entry;
	bool sleeps = threads;

	while (sleeps && (entry = readdir(threads))) {
		struct text status;
		const char *name_end;

		if (*entry->d_name == '.')
			continue;
		/* "PID (NAME) STATE", where the name may hold anything. */
		status = read_line("/proc/%d/task/%s/stat", thread, entry->d_name);
		name_end = strrchr(status.text, ')');
		sleeps = name_end && !strncmp(name_end, ") S", 3);
	}
	if (threads)
		closedir(threads);
	return sleeps;
}

/* A program that waits for a file wakes often to look, so most of the time must be enough. */
static bool waits_with_qp(const struct resources *resources, struct server_watch *watch)
{
	bool has_qp = false, sleeps = true;
	int previous = 0;

	list_foreach(qp, resources->qps) {
		if (qp->pid != previous && is_own(qp->pid)) {
			has_qp = true;
			sleeps = sleeps && all_threads_sleep(qp->pid);
		}
		previous = qp->pid;
	}
	/* The time begins again whenever most looks have found it at work. */
	if (!has_qp || !watch->since_ms || 2 * watch->looks_asleep < watch->looks)
		*watch = (struct server_watch){ .since_ms = has_qp ? clock_now_ms() : 0 };
	watch->looks += has_qp;
	watch->looks_asleep += has_qp && sleeps;
	return has_qp && sleeps && clock_now_ms() - watch->since_ms >= WAITING_MS;
}

bool server_is_ready(const struct snapshot *snap, struct server_watch *watch)
{
	struct resources resources;
	bool is_ready;

	observe_resources(snap, &resources);
	is_ready = listens_by_rdma_cm(&resources) || listens_by_tcp() ||
		   waits_with_qp(&resources, watch);
	resources_free(&resources);
	return is_ready;
}
