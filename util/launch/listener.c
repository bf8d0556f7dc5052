/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "launch/launch.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>

#include "base/cli.h"
#include "evidence/evidence.h"
#include "observe/netlink.h"
#include "observe/observe.h"

/* After the C library's headers, which this would clash with. */
#include <linux/inet_diag.h>

struct inodes {
	RIG_LIST(uint32_t) list;
};

static int add_inode(struct nlmsghdr *reply, void *inodes)
{
	const struct inet_diag_msg *socket = nlmsg_data(reply);

	*cli_append(((struct inodes *)inodes)->list) = socket->idiag_inode;
	return 0;
}

static bool is_own_holder(int pid, void *inodes)
{
	if (descendants_owner_of(pid) != RIG_OWNER_COMMAND)
		return false;
	rig_foreach(inode, ((struct inodes *)inodes)->list)
		if (rig_has_open(pid, rig_format("socket:[%u]", *inode).text))
			return true;
	return false;
}

static bool listens_by_tcp(void)
{
	struct inodes inodes = { 0 };
	bool found;

	rig_nl_dump_tcp(1 << TCP_LISTEN, add_inode, &inodes);
	found = inodes.list.count && rig_find_process(is_own_holder, &inodes).pid;
	free(inodes.list.items);
	return found;
}

static bool listens_by_rdma_cm(const struct rig *rig)
{
	struct rig_resources resources;
	bool found = false;

	rig_observe_resources(rig, &resources);
	rig_foreach(id, resources.cm_ids)
		found = found || (id->listening && id->pid > 0 &&
				  descendants_owner_of(id->pid) == RIG_OWNER_COMMAND);
	rig_resources_free(&resources);
	return found;
}

bool listener_exists(const struct rig *rig)
{
	return listens_by_rdma_cm(rig) || listens_by_tcp();
}
