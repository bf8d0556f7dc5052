/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The ports' GIDs and LIDs. From sysfs, so that no device has to be opened. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "observe/observe.h"

/* The kernel fills the lowest free slot, so a long run of empty ones is the end. */
#define MOST_EMPTY_SLOTS 32
/* The first slots have the default GID, once for each version of RoCE that the port speaks. */
#define DEFAULT_SLOTS 2

static struct text read_slot(const struct port *port, const char *folder, int index)
{
	return read_line("/sys/class/infiniband/%s/ports/%d/%s/%d", port->device, port->number,
			 folder, index);
}

static int observe_table(struct snapshot *snap, const struct port *port, int slots)
{
	for (int index = 0, empty = 0; index < slots && empty < MOST_EMPTY_SLOTS; index++) {
		struct text type = read_slot(port, "gid_attrs/types", index);
		struct gid *gid;
		struct ip_addr value;

		if (!*type.text || !ip_parse(read_slot(port, "gids", index).text, &value)) {
			empty++;
			continue;
		}
		empty = 0;
		gid = list_append(snap->gids);
		if (!gid)
			return -ENOMEM;
		text_set(gid->port, port->name);
		gid->index = index;
		gid->value = ip_from_gid(value.bytes);
		gid->link = link_named(snap, read_slot(port, "gid_attrs/ndevs", index).text)->index;
		gid->roce_v2 = !strcmp(type.text, "RoCE v2");
	}
	return 0;
}

int observe_gids(struct snapshot *snap)
{
	snap->gids.count = 0;
	list_foreach(port, snap->ports)
		if (port->transport != TRANSPORT_IWARP && observe_table(snap, port, INT_MAX))
			return -ENOMEM;
	return 0;
}

int observe_default_gids(struct snapshot *snap)
{
	list_foreach(port, snap->ports)
		if (port->transport == TRANSPORT_ROCE && driver_of(port)->offloaded &&
		    observe_table(snap, port, DEFAULT_SLOTS))
			return -ENOMEM;
	return 0;
}

int read_lid(const struct port *port)
{
	return (int)strtol(
		read_line("/sys/class/infiniband/%s/ports/%d/lid", port->device, port->number).text,
		NULL, 0);
}
