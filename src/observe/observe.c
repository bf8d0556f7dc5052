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
	return (int)rig_number(rig_read_line("/proc/sys/net/%s", name).text, 0);
}

static int observe_record(struct rig *rig)
{
	char *text = malloc(RIG_RECORD_MAX_SIZE + 1);
	ssize_t length;
	int ret;

	if (!text)
		return -ENOMEM;
	length = rig_read_file(RIG_RECORD_PATH, text, RIG_RECORD_MAX_SIZE + 1);
	ret = length < 0 ? (int)length : rig_parse_record(text, (size_t)length, rig);
	free(text);

	if (ret && ret != -ENOENT) {
		rig->recorded.count = 0;
		rig->host.record_unreadable = true;
	}
	return ret == -ENOMEM ? ret : 0;
}

static bool lacks_ports(const struct rig *rig)
{
	rig_foreach(port, rig->ports)
		if (!port->link)
			return true;
	return rig->ports.count < 2;
}

/* The first of these settings is in every network namespace, the second in the host's alone. */
static bool is_in_other_netns(void)
{
	return access("/proc/sys/net/core/netdev_max_backlog", F_OK) &&
	       !access("/proc/sys/net/core/somaxconn", F_OK);
}

static int observe_once(struct rig *rig)
{
	int ret = rig_observe_network(rig);
	struct rig_process holder;

	if (!ret)
		ret = rig_observe_ports(rig);
	if (!ret)
		ret = rig_observe_qdiscs(rig);
	if (!ret)
		ret = observe_record(rig);
	if (ret)
		return ret;

	rig->host.all.accept_local = read_sysctl("ipv4/conf/all/accept_local");
	rig->host.all.rp_filter = read_sysctl("ipv4/conf/all/rp_filter");
	rig->host.all.arp_filter = read_sysctl("ipv4/conf/all/arp_filter");
	rig->host.all.arp_ignore = read_sysctl("ipv4/conf/all/arp_ignore");
	rig->host.other_netns = is_in_other_netns();
	rig->host.rxe_listens =
		rig->host.other_netns && rig_find_port_holder("udp", RIG_ROCE_UDP_PORT, &holder);
	rig->host.bind_v6_only = read_sysctl("ipv6/bindv6only");
	rig_index(rig);
	return lacks_ports(rig) ? rig_observe_missing_ports(rig) : 0;
}

int rig_observe(struct rig *rig)
{
	int ret = -EINTR;

	*rig = (struct rig){ 0 };
	for (int attempt = 0; attempt < ATTEMPTS && ret == -EINTR; attempt++) {
		ret = observe_once(rig);
		if (ret)
			rig_free(rig);
	}
	return ret;
}
