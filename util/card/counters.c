/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "card/card.h"

#include <dirent.h>
#include <errno.h>
#include <linux/ethtool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cli.h"
#include "card/ethtool.h"
#include "observe/observe.h"

/* The kernel fills in as many statistics as there are by then, whatever room it was given. */
#define ETHTOOL_SPARE 4096

struct ethtool_table {
	struct ethtool_gstrings *names;
	struct ethtool_stats *values;
	size_t next; /* counters are mostly asked for in their order, so a search begins here */
	bool is_read;
};

struct rig_counter_reader {
	const struct rig *rig;
	const struct rig_port *port;
	struct ethtool_table ethtool;
	struct rig_link_counts link;
};

static struct rig_count parse_count(const char *text)
{
	int64_t value = rig_number(text, -1);

	return (struct rig_count){ value >= 0, value >= 0 ? (uint64_t)value : 0 };
}

static void read_ethtool(const char *netdev, struct ethtool_table *table)
{
	struct ethtool_drvinfo info = { .cmd = ETHTOOL_GDRVINFO };
	size_t room;

	table->is_read = true;
	if (rig_ask_ethtool(netdev, &info)) {
		room = info.n_stats + ETHTOOL_SPARE;
		table->names = calloc(1, sizeof(*table->names) + room * ETH_GSTRING_LEN);
		table->values = calloc(1, sizeof(*table->values) + room * sizeof(uint64_t));
	}
	if (table->names && table->values) {
		*table->names =
			(struct ethtool_gstrings){ ETHTOOL_GSTRINGS, ETH_SS_STATS, info.n_stats };
		*table->values = (struct ethtool_stats){ ETHTOOL_GSTATS, info.n_stats };
		if (!rig_ask_ethtool(netdev, table->names) ||
		    !rig_ask_ethtool(netdev, table->values) ||
		    table->names->len != table->values->n_stats)
			table->names->len = 0;
	}
}

static size_t ethtool_count(const struct ethtool_table *table)
{
	return table->names && table->values ? table->names->len : 0;
}

/* cxgb4 pads its names with spaces. */
static void ethtool_name(const struct ethtool_table *table, size_t index, char name[RIG_NAME_SIZE])
{
	rig_copy(name, ETH_GSTRING_LEN + 1,
		 (const char *)table->names->data + index * ETH_GSTRING_LEN);
	for (size_t length = strlen(name); length && name[length - 1] == ' '; length--)
		name[length - 1] = '\0';
}

static struct rig_count find_ethtool(struct ethtool_table *table, const char *wanted)
{
	for (size_t tries = ethtool_count(table); tries; tries--) {
		size_t index = table->next++ % ethtool_count(table);
		char name[RIG_NAME_SIZE];

		ethtool_name(table, index, name);
		if (!strcmp(name, wanted))
			return (struct rig_count){ true, table->values->data[index] };
	}
	return (struct rig_count){ 0 };
}

/* Each group in these files is a line of names and a line of values, both starting with @label. */
static struct rig_count read_grouped(const char *path, const char *label, const char *name)
{
	char text[16384] = "", *names, *values;

	if (rig_read_file(path, text, sizeof(text)) <= 0)
		return (struct rig_count){ 0 };
	values = strstr(text, label);
	names = strsep(&values, "\n");
	while (names && values) {
		const char *value = strsep(&values, " \n");

		if (!strcmp(strsep(&names, " "), name))
			return parse_count(value);
	}
	return (struct rig_count){ 0 };
}

static struct rig_count read_udp6(const char *name)
{
	char text[16384] = "", *value;
	ssize_t length = rig_read_file("/proc/net/snmp6", text, sizeof(text));

	/* A kernel without IPv6 has counted none. */
	if (length == -ENOENT)
		return (struct rig_count){ .known = true };
	value = length > 0 ? strstr(text, name) : NULL;
	strsep(&value, "\t");
	return parse_count(strsep(&value, "\n"));
}

static bool is_of_soft_roce(const struct rig *rig, const char *netdev)
{
	const struct rig_link *root = rig_link_root(rig, rig_link_named(rig, netdev)->index);

	rig_foreach(port, rig->ports)
		if (root->index && rig_link_root(rig, port->link) == root &&
		    rig_driver_of(port)->uses_host_udp)
			return true;
	return false;
}

/* The packets that they received. One file has them all, with those that the snapshot lacks. */
static struct rig_count read_other_links(const struct rig *rig)
{
	FILE *file = fopen("/proc/net/dev", "re");
	struct rig_count sum = { .known = file };
	char line[512];

	/* After the headings: "NAME: BYTES PACKETS ...". */
	while (file && fgets(line, sizeof(line), file)) {
		char *counts = line + strspn(line, " ");
		const char *netdev = strsep(&counts, ":");

		if (!counts || !strcmp(netdev, "lo") || is_of_soft_roce(rig, netdev))
			continue;
		counts += strspn(counts, " ");
		sum.value += strtoull(counts + strcspn(counts, " "), NULL, 10);
	}
	if (file)
		fclose(file);
	return sum;
}

static struct rig_text sysfs_folder(const struct rig *rig, const struct rig_port *port,
				    enum rig_counter_source source)
{
	struct rig_text own = rig_format("/sys/class/infiniband/%s/ports/%d/%s", port->device,
					 port->number, rig_counter_source_names[source]);

	if (source == RIG_NETDEV || source == RIG_LO)
		return rig_format("/sys/class/net/%s/statistics",
				  source == RIG_LO ? "lo" : rig_link_root(rig, port->link)->name);
	/* Older mlx4 firmware counts for the whole device only. */
	if (source == RIG_HW_COUNTERS && access(own.text, F_OK))
		return rig_format("/sys/class/infiniband/%s/hw_counters", port->device);
	return own;
}

struct rig_counter_reader *rig_counters_open(const struct rig *rig, const struct rig_port *port)
{
	struct rig_counter_reader *reader = cli_need(malloc(sizeof(*reader)));

	*reader = (struct rig_counter_reader){ rig, port };
	return reader;
}

struct rig_count rig_counters_read(struct rig_counter_reader *reader,
				   const struct rig_counter *counter)
{
	const struct rig_link *netdev = rig_link_root(reader->rig, reader->port->link);
	struct rig_text folder;

	switch (counter->source) {
	case RIG_LINK:
		if (!reader->link.is_read)
			rig_read_link_counts(netdev, &reader->link);
		return rig_link_count(&reader->link, counter->name);
	case RIG_TCP_MIB:
		return read_grouped("/proc/net/snmp", "Tcp:", counter->name);
	case RIG_ETHTOOL:
		if (!reader->ethtool.is_read)
			read_ethtool(netdev->name, &reader->ethtool);
		return find_ethtool(&reader->ethtool, counter->name);
	case RIG_TCP:
		return read_grouped("/proc/net/netstat", "TcpExt:", counter->name);
	case RIG_UDP:
		return read_grouped("/proc/net/snmp", "Udp:", counter->name);
	case RIG_UDP6:
		return read_udp6(counter->name);
	case RIG_OTHER_LINKS:
		return read_other_links(reader->rig);
	default:
		folder = sysfs_folder(reader->rig, reader->port, counter->source);
		return parse_count(rig_read_line("%s/%s", folder.text, counter->name).text);
	}
}

void rig_counters_close(struct rig_counter_reader *reader)
{
	free(reader->ethtool.names);
	free(reader->ethtool.values);
	free(reader);
}

struct rig_count rig_read_role(const struct rig *rig, const struct rig_port *port,
			       const struct rig_driver *driver, enum rig_counter_role role)
{
	static const struct rig_count zero = { .known = true };
	struct rig_counter_reader *reader = rig_counters_open(rig, port);
	struct rig_count sum = { .known = rig_driver_counter(driver, role) };

	rig_foreach_counter(counter, driver) {
		struct rig_count count;

		if (counter->role != role)
			continue;
		count = rig_counter_rise(counter, zero, rig_counters_read(reader, counter));
		sum.known &= count.known;
		sum.value += count.value;
	}
	rig_counters_close(reader);
	return sum;
}

static char *add_counter(struct rig_counter_list *counters, enum rig_counter_source source)
{
	struct rig_counter *counter = cli_append(counters->list);

	counter->source = source;
	return counter->name;
}

struct rig_counter_list rig_list_counters(const struct rig *rig, const struct rig_port *port)
{
	static const enum rig_counter_source in_sysfs[] = { RIG_NETDEV, RIG_HW_COUNTERS,
							    RIG_PORT_COUNTERS };
	struct rig_counter_reader *reader = rig_counters_open(rig, port);
	struct rig_counter_list counters = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(in_sysfs); i++) {
		DIR *folder = opendir(sysfs_folder(rig, port, in_sysfs[i]).text);

		for (const struct dirent *entry; folder && (entry = readdir(folder));)
			if (*entry->d_name != '.')
				rig_copy(add_counter(&counters, in_sysfs[i]), RIG_NAME_SIZE,
					 entry->d_name);
		if (folder)
			closedir(folder);
	}
	read_ethtool(rig_link_root(rig, port->link)->name, &reader->ethtool);
	for (size_t i = 0; i < ethtool_count(&reader->ethtool); i++)
		ethtool_name(&reader->ethtool, i, add_counter(&counters, RIG_ETHTOOL));
	rig_counters_close(reader);
	return counters;
}
