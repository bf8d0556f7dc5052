/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "rig/observe/counters.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "rig/observe/observe.h"

/* The kernel fills in as many statistics as there are by then, whatever room it was given. */
#define ETHTOOL_SPARE 4096

struct ethtool_table {
	struct ethtool_gstrings *names;
	struct ethtool_stats *values;
};

static struct rig_count parse_count(const char *text)
{
	int64_t value = rig_number(text, -1);

	return (struct rig_count){ value >= 0, value >= 0 ? (uint64_t)value : 0 };
}

static bool ask_ethtool(int fd, const char *netdev, void *command)
{
	struct ifreq request = { .ifr_data = command };

	rig_set(request.ifr_name, netdev);
	return !ioctl(fd, SIOCETHTOOL, &request);
}

static void read_ethtool(const char *netdev, struct ethtool_table *table)
{
	struct ethtool_drvinfo info = { .cmd = ETHTOOL_GDRVINFO };
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	size_t room;

	if (fd < 0)
		return;
	if (ask_ethtool(fd, netdev, &info)) {
		room = info.n_stats + ETHTOOL_SPARE;
		table->names = calloc(1, sizeof(*table->names) + room * ETH_GSTRING_LEN);
		table->values = calloc(1, sizeof(*table->values) + room * sizeof(uint64_t));
	}
	if (table->names && table->values) {
		*table->names =
			(struct ethtool_gstrings){ ETHTOOL_GSTRINGS, ETH_SS_STATS, info.n_stats };
		*table->values = (struct ethtool_stats){ ETHTOOL_GSTATS, info.n_stats };
		if (!ask_ethtool(fd, netdev, table->names) ||
		    !ask_ethtool(fd, netdev, table->values) ||
		    table->names->len != table->values->n_stats)
			table->names->len = 0;
	}
	close(fd);
}

static struct rig_count find_ethtool(const struct ethtool_table *table, const char *name)
{
	for (size_t i = 0; table->names && table->values && i < table->names->len; i++) {
		char label[ETH_GSTRING_LEN + 1] = "";
		size_t length;

		/* cxgb4 pads its names with spaces. */
		memcpy(label, table->names->data + i * ETH_GSTRING_LEN, ETH_GSTRING_LEN);
		for (length = strlen(label); length && label[length - 1] == ' '; length--)
			label[length - 1] = '\0';
		if (!strcmp(label, name))
			return (struct rig_count){ true, table->values->data[i] };
	}
	return (struct rig_count){ 0 };
}

/* The file begins with a line of TcpExt's names, and then a line of their values. */
static struct rig_count read_tcp(const char *name)
{
	char text[16384] = "", *values = text, *names;

	if (rig_read_file("/proc/net/netstat", text, sizeof(text)) <= 0)
		return (struct rig_count){ 0 };
	names = strsep(&values, "\n");
	while (names && values) {
		const char *value = strsep(&values, " \n");

		if (!strcmp(strsep(&names, " "), name))
			return parse_count(value);
	}
	return (struct rig_count){ 0 };
}

static struct rig_count read_netdev(const char *netdev, const char *name)
{
	return parse_count(rig_read_line("/sys/class/net/%s/statistics/%s", netdev, name).text);
}

void rig_read_counters(const struct rig *rig, const struct rig_port *port,
		       struct rig_sample *sample)
{
	const struct rig_driver *driver = rig_driver_of(port);
	const char *netdev = rig_link_root(rig, port->link)->name;
	struct ethtool_table table = { 0 };

	if (driver->counter[RIG_WIRE_TX].source == RIG_ETHTOOL)
		read_ethtool(netdev, &table);
	for (int i = 0; i < RIG_COUNTER_SLOTS; i++) {
		const struct rig_counter *counter = &driver->counter[i];

		if (!counter->source)
			sample->slot[i] = (struct rig_count){ 0 };
		else if (counter->source == RIG_NETDEV)
			sample->slot[i] = read_netdev(netdev, counter->name);
		else if (counter->source == RIG_ETHTOOL)
			sample->slot[i] = find_ethtool(&table, counter->name);
		else if (counter->source == RIG_TCP)
			sample->slot[i] = read_tcp(counter->name);
		else
			sample->slot[i] = parse_count(
				rig_read_line("/sys/class/infiniband/%s/ports/%d/%s/%s",
					      port->device, port->number,
					      counter->source == RIG_HW_COUNTERS ? "hw_counters"
										 : "counters",
					      counter->name)
					.text);
	}
	free(table.names);
	free(table.values);
}

struct rig_count rig_read_lo_bytes(void)
{
	return read_netdev("lo", "tx_bytes");
}
