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

static struct rig_text read_slot(const struct rig_port *port, const char *folder, int index)
{
	return rig_read_line("/sys/class/infiniband/%s/ports/%d/%s/%d", port->device, port->number,
			     folder, index);
}

static int observe_table(struct rig *rig, const struct rig_port *port, int slots)
{
	for (int index = 0, empty = 0; index < slots && empty < MOST_EMPTY_SLOTS; index++) {
		struct rig_text type = read_slot(port, "gid_attrs/types", index);
		struct rig_gid *gid;
		struct rig_ip value;

		if (!*type.text || !rig_ip_parse(read_slot(port, "gids", index).text, &value)) {
			empty++;
			continue;
		}
		empty = 0;
		gid = rig_append(rig->gids);
		if (!gid)
			return -ENOMEM;
		rig_set(gid->port, port->name);
		gid->index = index;
		gid->value = rig_ip_from_gid(value.bytes);
		gid->link =
			rig_link_named(rig, read_slot(port, "gid_attrs/ndevs", index).text)->index;
		gid->roce_v2 = !strcmp(type.text, "RoCE v2");
	}
	return 0;
}

int rig_observe_gids(struct rig *rig)
{
	rig->gids.count = 0;
	rig_foreach(port, rig->ports)
		if (port->transport != RIG_IWARP && observe_table(rig, port, INT_MAX))
			return -ENOMEM;
	return 0;
}

int rig_observe_default_gids(struct rig *rig)
{
	rig_foreach(port, rig->ports)
		if (port->transport == RIG_ROCE && rig_driver_of(port)->offloaded &&
		    observe_table(rig, port, DEFAULT_SLOTS))
			return -ENOMEM;
	return 0;
}

int rig_read_lid(const struct rig_port *port)
{
	return (int)strtol(
		rig_read_line("/sys/class/infiniband/%s/ports/%d/lid", port->device, port->number)
			.text,
		NULL, 0);
}
