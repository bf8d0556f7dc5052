/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A netdev's pause, PFC and DSCP settings. Any user may read them. */
#include <net/if.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "model/drivers.h"
#include "observe/netlink.h"
#include "observe/observe.h"

/* After the C library's headers, which these would clash with. */
#include <linux/dcbnl.h>
#include <linux/ethtool.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>

bool ask_ethtool(const char *netdev, void *command)
{
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq request = { .ifr_data = command };
	bool has_answered;

	if (fd < 0)
		return false;
	text_set(request.ifr_name, netdev);
	has_answered = !ioctl(fd, SIOCETHTOOL, &request);
	close(fd);
	return has_answered;
}

/* A card trusts DSCP exactly while its table of applications has an entry for a DSCP. */
static void take_dscp_entries(const struct nlattr *table, char *priorities)
{
	struct nlattr *entry;
	int left;

	nla_for_each_nested(entry, table, left) {
		struct dcb_app app = { 0 };

		nla_memcpy(&app, entry, sizeof(app));
		if (app.selector != IEEE_8021QAZ_APP_SEL_DSCP || app.protocol >= DSCP_VALUES ||
		    app.priority >= PFC_PRIORITIES)
			continue;
		if (!*priorities)
			memset(priorities, '-', DSCP_VALUES);
		priorities[app.protocol] = (char)('0' + app.priority);
	}
}

int take_dcb_reply(struct nlmsghdr *reply, void *flow_control)
{
	const struct nlattr *ieee = nlmsg_find_attr(reply, sizeof(struct dcbmsg), DCB_ATTR_IEEE);
	const struct nlattr *table = netlink_nested(ieee, DCB_ATTR_IEEE_APP_TABLE);
	struct flow_control *control = flow_control;
	struct ieee_pfc pfc = { 0 };

	nla_memcpy(&pfc, netlink_nested(ieee, DCB_ATTR_IEEE_PFC), sizeof(pfc));
	control->lossless_priorities = pfc.pfc_en;
	if (table)
		take_dscp_entries(table, control->dscp_priorities);
	return 0;
}

void observe_flow_control(const struct snapshot *snap, struct port *port)
{
	const char *netdev = link_root(snap, port->link)->name;
	struct ethtool_pauseparam pause = { .cmd = ETHTOOL_GPAUSEPARAM };
	struct dcbmsg header = { .cmd = DCB_CMD_IEEE_GET };
	struct nl_msg *request;

	if (port->transport != TRANSPORT_ROCE || !driver_of(port)->offloaded ||
	    *port->physical_function || !ask_ethtool(netdev, &pause))
		return;
	port->flow_control = (struct flow_control){ true, pause.rx_pause, pause.tx_pause };

	/* A driver with no DCB refuses this, and has no PFC. */
	request = netlink_request(RTM_GETDCB, 0, &header, sizeof(header));
	if (request)
		nla_put_string(request, DCB_ATTR_IFNAME, netdev);
	netlink_ask(NETLINK_ROUTE, request, take_dcb_reply, &port->flow_control);
}
