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

struct counter_reader {
	const struct snapshot *snap;
	const struct port *port;
	struct ethtool_table ethtool;
	struct link_counts link;
};

static struct count parse_count(const char *text)
{
	int64_t value = text_to_number(text, -1);

	return (struct count){ value >= 0, value >= 0 ? (uint64_t)value : 0 };
}

static void read_ethtool(const char *netdev, struct ethtool_table *table)
{
	struct ethtool_drvinfo info = { .cmd = ETHTOOL_GDRVINFO };
	size_t room;

	table->is_read = true;
	if (ask_ethtool(netdev, &info)) {
		room = info.n_stats + ETHTOOL_SPARE;
		table->names = calloc(1, sizeof(*table->names) + room * ETH_GSTRING_LEN);
		table->values = calloc(1, sizeof(*table->values) + room * sizeof(uint64_t));
	}
	if (table->names && table->values) {
		*table->names =
			(struct ethtool_gstrings){ ETHTOOL_GSTRINGS, ETH_SS_STATS, info.n_stats };
		*table->values = (struct ethtool_stats){ ETHTOOL_GSTATS, info.n_stats };
		if (!ask_ethtool(netdev, table->names) || !ask_ethtool(netdev, table->values) ||
		    table->names->len != table->values->n_stats)
			table->names->len = 0;
	}
}

static size_t ethtool_count(const struct ethtool_table *table)
{
	return table->names && table->values ? table->names->len : 0;
}

/* cxgb4 pads its names with spaces. */
static void ethtool_name(const struct ethtool_table *table, size_t index, char name[NAME_SIZE])
{
	text_copy(name, ETH_GSTRING_LEN + 1,
		  (const char *)table->names->data + index * ETH_GSTRING_LEN);
	for (size_t length = strlen(name); length && name[length - 1] == ' '; length--)
		name[length - 1] = '\0';
}

static struct count find_ethtool(struct ethtool_table *table, const char *wanted)
{
	for (size_t tries = ethtool_count(table); tries; tries--) {
		size_t index = table->next++ % ethtool_count(table);
		char name[NAME_SIZE];

		ethtool_name(table, index, name);
		if (!strcmp(name, wanted))
			return (struct count){ true, table->values->data[index] };
	}
	return (struct count){ 0 };
}

/* Each group in these files is a line of names and a line of values, both starting with @label. */
static struct count read_grouped(const char *path, const char *label, const char *name)
{
	char text[16384] = "", *names, *values;

	if (read_file(path, text, sizeof(text)) <= 0)
		return (struct count){ 0 };
	values = strstr(text, label);
	names = strsep(&values, "\n");
	while (names && values) {
		const char *value = strsep(&values, " \n");

		if (!strcmp(strsep(&names, " "), name))
			return parse_count(value);
	}
	return (struct count){ 0 };
}

static struct count read_udp6(const char *name)
{
	char text[16384] = "", *value;
	ssize_t length = read_file("/proc/net/snmp6", text, sizeof(text));

	/* A kernel without IPv6 has counted none. */
	if (length == -ENOENT)
		return (struct count){ .known = true };
	value = length > 0 ? strstr(text, name) : NULL;
	strsep(&value, "\t");
	return parse_count(strsep(&value, "\n"));
}

static bool is_of_soft_roce(const struct snapshot *snap, const char *netdev)
{
	const struct link *root = link_root(snap, link_named(snap, netdev)->index);

	list_foreach(port, snap->ports)
		if (root->index && link_root(snap, port->link) == root &&
		    driver_of(port)->uses_host_udp)
			return true;
	return false;
}

/* The packets that they received. One file has them all, with those that the snapshot lacks. */
static struct count read_other_links(const struct snapshot *snap)
{
	FILE *file = fopen("/proc/net/dev", "re");
	struct count sum = { .known = file };
	char line[512];

	/* After the headings: "NAME: BYTES PACKETS ...". */
	while (file && fgets(line, sizeof(line), file)) {
		char *counts = line + strspn(line, " ");
		const char *netdev = strsep(&counts, ":");

		if (!counts || !strcmp(netdev, "lo") || is_of_soft_roce(snap, netdev))
			continue;
		counts += strspn(counts, " ");
		sum.value += strtoull(counts + strcspn(counts, " "), NULL, 10);
	}
	if (file)
		fclose(file);
	return sum;
}

static struct text sysfs_folder(const struct snapshot *snap, const struct port *port,
				enum counter_source source)
{
	struct text own = text_format("/sys/class/infiniband/%s/ports/%d/%s", port->device,
				      port->number, counter_source_names[source]);

	if (source == SOURCE_NETDEV || source == SOURCE_LO)
		return text_format("/sys/class/net/%s/statistics",
				   source == SOURCE_LO ? "lo" : link_root(snap, port->link)->name);
	/* Older mlx4 firmware counts for the whole device only. */
	if (source == SOURCE_HW_COUNTERS && access(own.text, F_OK))
		return text_format("/sys/class/infiniband/%s/hw_counters", port->device);
	return own;
}

struct counter_reader *counters_open(const struct snapshot *snap, const struct port *port)
{
	struct counter_reader *reader = cli_need(malloc(sizeof(*reader)));

	*reader = (struct counter_reader){ snap, port };
	return reader;
}

struct count counters_read(struct counter_reader *reader, const struct counter *counter)
{
	const struct link *netdev = link_root(reader->snap, reader->port->link);
	struct text folder;

	switch (counter->source) {
	case SOURCE_LINK:
		if (!reader->link.is_read)
			read_link_counts(netdev, &reader->link);
		return link_count(&reader->link, counter->name);
	case SOURCE_TCP_MIB:
		return read_grouped("/proc/net/snmp", "Tcp:", counter->name);
	case SOURCE_ETHTOOL:
		if (!reader->ethtool.is_read)
			read_ethtool(netdev->name, &reader->ethtool);
		return find_ethtool(&reader->ethtool, counter->name);
	case SOURCE_TCP:
		return read_grouped("/proc/net/netstat", "TcpExt:", counter->name);
	case SOURCE_UDP:
		return read_grouped("/proc/net/snmp", "Udp:", counter->name);
	case SOURCE_UDP6:
		return read_udp6(counter->name);
	case SOURCE_OTHER_LINKS:
		return read_other_links(reader->snap);
	default:
		folder = sysfs_folder(reader->snap, reader->port, counter->source);
		return parse_count(read_line("%s/%s", folder.text, counter->name).text);
	}
}

void counters_close(struct counter_reader *reader)
{
	free(reader->ethtool.names);
	free(reader->ethtool.values);
	free(reader);
}

struct count read_role(const struct snapshot *snap, const struct port *port,
		       const struct driver *driver, enum counter_role role)
{
	static const struct count zero = { .known = true };
	struct counter_reader *reader = counters_open(snap, port);
	struct count sum = { .known = driver_counter(driver, role) };

	foreach_counter(counter, driver) {
		struct count count;

		if (counter->role != role)
			continue;
		count = counter_rise(counter, zero, counters_read(reader, counter));
		sum.known &= count.known;
		sum.value += count.value;
	}
	counters_close(reader);
	return sum;
}

static char *add_counter(struct counter_list *counters, enum counter_source source)
{
	struct counter *counter = cli_append(counters->list);

	counter->source = source;
	return counter->name;
}

struct counter_list list_counters(const struct snapshot *snap, const struct port *port)
{
	static const enum counter_source in_sysfs[] = { SOURCE_NETDEV, SOURCE_HW_COUNTERS,
							SOURCE_PORT_COUNTERS };
	struct counter_reader *reader = counters_open(snap, port);
	struct counter_list counters = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(in_sysfs); i++) {
		DIR *folder = opendir(sysfs_folder(snap, port, in_sysfs[i]).text);

		for (const struct dirent *entry; folder && (entry = readdir(folder));)
			if (*entry->d_name != '.')
				text_copy(add_counter(&counters, in_sysfs[i]), NAME_SIZE,
					  entry->d_name);
		if (folder)
			closedir(folder);
	}
	read_ethtool(link_root(snap, port->link)->name, &reader->ethtool);
	for (size_t i = 0; i < ethtool_count(&reader->ethtool); i++)
		ethtool_name(&reader->ethtool, i, add_counter(&counters, SOURCE_ETHTOOL));
	counters_close(reader);
	return counters;
}
