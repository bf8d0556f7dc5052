/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Why RDMA ports may be missing here: other namespaces have them, or rxe cannot load. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <net/if_arp.h>
#include <rdma/rdma_netlink.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/drivers.h"
#include "observe/netlink.h"
#include "observe/observe.h"

/* After the C library's headers, which these would clash with. */
#include <linux/net_namespace.h>
#include <linux/rtnetlink.h>

#define VERBS_CLASS "/sys/class/infiniband_verbs"
#define NAMED_NAMESPACES "/run/netns"
/* The kernel fixes this number. */
#define HOST_PIDNS_INODE 0xeffffffcU
/* IFLA_PARENT_DEV_NAME, which headers before Linux 5.14 lack. */
#define LINK_BUS_DEVICE 56

struct namespace_ids {
	LIST_OF(int) list;
};

static int read_mode(struct nlmsghdr *reply, void *exclusive)
{
	struct nlattr *shared = nlmsg_find_attr(reply, 0, RDMA_NLDEV_SYS_ATTR_NETNS_MODE);

	*(bool *)exclusive = shared && !nla_get_u8(shared);
	return 0;
}

static bool has_device(const struct snapshot *snap, const char *device)
{
	list_foreach(port, snap->ports)
		if (!strcmp(port->device, device))
			return true;
	return false;
}

/* Unlike the devices themselves, their uverbs nodes show in every namespace. */
static void observe_hidden_devices(struct snapshot *snap)
{
	DIR *nodes = opendir(VERBS_CLASS);
	struct text hidden = { "" };
	const struct dirent *entry;

	while (nodes && (entry = readdir(nodes))) {
		struct text device = read_line(VERBS_CLASS "/%s/ibdev", entry->d_name);

		if (*device.text && !has_device(snap, device.text))
			text_join(&hidden, ", ", device.text);
	}
	if (nodes)
		closedir(nodes);
	text_set(snap->host.hidden_devices, hidden.text);
}

static struct nl_msg *with_number(struct nl_msg *request, int attribute, int value)
{
	if (request && nla_put_u32(request, attribute, (uint32_t)value)) {
		nlmsg_free(request);
		return NULL;
	}
	return request;
}

static struct nl_msg *id_request(int flags)
{
	static const struct rtgenmsg header;

	return netlink_request(RTM_GETNSID, flags, &header, sizeof(header));
}

static int read_id(struct nlmsghdr *reply, void *id)
{
	*(int *)id = (int)netlink_u32(nlmsg_find_attr(reply, sizeof(struct rtgenmsg), NETNSA_NSID));
	return 0;
}

static int add_id(struct nlmsghdr *reply, void *context)
{
	int *id = list_append(((struct namespace_ids *)context)->list);

	return id ? read_id(reply, id) : -ENOMEM;
}

/* The id that this namespace has for the one of a process or an open file. */
static int id_by(int attribute, int value)
{
	int id = NETNSA_NSID_NOT_ASSIGNED;

	netlink_ask(NETLINK_ROUTE, with_number(id_request(0), attribute, value), read_id, &id);
	return id;
}

static bool lives_in(int pid, void *id)
{
	return id_by(NETNSA_PID, pid) == *(int *)id;
}

static void name_namespace(int id, struct moved_link *link)
{
	DIR *names = opendir(NAMED_NAMESPACES);
	const struct dirent *entry;

	while (names && !*link->netns && (entry = readdir(names))) {
		int fd = openat(dirfd(names), entry->d_name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

		if (fd < 0)
			continue;
		if (id_by(NETNSA_FD, fd) == id && strlen(entry->d_name) < sizeof(link->netns))
			text_set(link->netns, entry->d_name);
		close(fd);
	}
	if (names)
		closedir(names);
	if (!*link->netns)
		link->process = find_process(lives_in, &id);
}

static int add_moved_link(struct nlmsghdr *reply, void *context)
{
	const struct ifinfomsg *header = nlmsg_data(reply);
	struct nlattr *info = nlmsg_find_attr(reply, sizeof(*header), IFLA_LINKINFO);
	struct moved_link *link;

	/* A NIC's Ethernet netdev has no kind. */
	if (header->ifi_type != ARPHRD_INFINIBAND &&
	    (header->ifi_type != ARPHRD_ETHER || netlink_nested(info, IFLA_INFO_KIND)))
		return 0;
	link = list_append(((struct snapshot *)context)->moved_links);
	if (!link)
		return -ENOMEM;
	netlink_text(link->name, nlmsg_find_attr(reply, sizeof(*header), IFLA_IFNAME));
	netlink_text(link->bus_device, nlmsg_find_attr(reply, sizeof(*header), LINK_BUS_DEVICE));
	return 0;
}

/* Moving a netdev gives its new namespace an id here. One may vanish while it is read. */
static int observe_moved_links(struct snapshot *snap)
{
	static const struct ifinfomsg all;
	struct namespace_ids ids = { 0 };
	int ret = netlink_ask(NETLINK_ROUTE, id_request(NLM_F_DUMP), add_id, &ids);

	for (size_t i = 0; ret != -ENOMEM && i < ids.list.count; i++) {
		struct nl_msg *request =
			netlink_request(RTM_GETLINK, NLM_F_DUMP, &all, sizeof(all));
		size_t first = snap->moved_links.count;

		ret = netlink_ask(NETLINK_ROUTE,
				  with_number(request, IFLA_TARGET_NETNSID, ids.list.items[i]),
				  add_moved_link, snap);
		for (; first < snap->moved_links.count; first++)
			name_namespace(ids.list.items[i], &snap->moved_links.items[first]);
	}
	free(ids.list.items);
	return ret == -ENOMEM ? ret : 0;
}

int observe_missing_ports(struct snapshot *snap)
{
	struct host *host = &snap->host;
	struct stat pidns;

	host->other_pidns = !stat("/proc/self/ns/pid", &pidns) && pidns.st_ino != HOST_PIDNS_INODE;
	for (enum transport i = TRANSPORT_ROCE; i <= TRANSPORT_IWARP; i++)
		host->soft_module_loaded[i] = !access(
			text_format("/sys/module/%s", soft_driver_for(i)->module).text, F_OK);
	host->roce_port_taken = !host->soft_module_loaded[TRANSPORT_ROCE] &&
				find_port_holder("udp", ROCE_UDP_PORT, &host->roce_port_holder);

	if (netlink_ask(NETLINK_RDMA, netlink_rdma_request(RDMA_NLDEV_CMD_SYS_GET, 0, -1),
			read_mode, &host->exclusive_netns) == -ENOMEM)
		return -ENOMEM;
	if (host->exclusive_netns)
		observe_hidden_devices(snap);

	snap->moved_links.count = 0;
	return !host->other_netns && is_capable(CAP_NET_ADMIN) ? observe_moved_links(snap) : 0;
}
