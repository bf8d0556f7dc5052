/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "observe/observe.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "model/snapshot.h"

/* A dump is begun again when the host changes under it. */
#define ATTEMPTS 8

static int read_sysctl(const char *name)
{
	return (int)text_to_number(read_line("/proc/sys/net/%s", name).text, 0);
}

static int observe_saved_loops(struct snapshot *snap)
{
	char *text = malloc(SAVED_LOOPS_MAX_SIZE + 1);
	ssize_t length;
	int ret;

	if (!text)
		return -ENOMEM;
	length = read_file(SAVED_LOOPS_PATH, text, SAVED_LOOPS_MAX_SIZE + 1);
	ret = length < 0 ? (int)length : parse_saved_loops(text, (size_t)length, snap);
	free(text);

	if (ret && ret != -ENOENT) {
		snap->saved_loops.count = 0;
		snap->host.saved_loops_unreadable = true;
	}
	return ret == -ENOMEM ? ret : 0;
}

static bool lacks_ports(const struct snapshot *snap)
{
	list_foreach(port, snap->ports)
		if (!port->link)
			return true;
	return snap->ports.count < 2;
}

/* The first of these settings is in every network namespace, the second in the host's alone. */
static bool is_in_other_netns(void)
{
	return access("/proc/sys/net/core/netdev_max_backlog", F_OK) &&
	       !access("/proc/sys/net/core/somaxconn", F_OK);
}

static int observe_once(struct snapshot *snap)
{
	int ret = observe_network(snap);
	struct process holder;

	if (!ret)
		ret = observe_ports(snap);
	if (!ret)
		ret = observe_qdiscs(snap);
	if (!ret)
		ret = observe_saved_loops(snap);
	if (ret)
		return ret;

	snap->host.all.accept_local = read_sysctl("ipv4/conf/all/accept_local");
	snap->host.all.rp_filter = read_sysctl("ipv4/conf/all/rp_filter");
	snap->host.all.arp_filter = read_sysctl("ipv4/conf/all/arp_filter");
	snap->host.all.arp_ignore = read_sysctl("ipv4/conf/all/arp_ignore");
	snap->host.other_netns = is_in_other_netns();
	snap->host.rxe_listens =
		snap->host.other_netns && find_port_holder("udp", ROCE_UDP_PORT, &holder);
	snap->host.bind_v6_only = read_sysctl("ipv6/bindv6only");
	snapshot_index(snap);
	return lacks_ports(snap) ? observe_missing_ports(snap) : 0;
}

int observe_snapshot(struct snapshot *snap)
{
	int ret = -EINTR;

	*snap = (struct snapshot){ 0 };
	for (int attempt = 0; attempt < ATTEMPTS && ret == -EINTR; attempt++) {
		ret = observe_once(snap);
		if (ret)
			snapshot_free(snap);
	}
	return ret;
}
