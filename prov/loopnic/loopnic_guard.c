/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Overriding operations of an object that belongs to the provider below. */
#include <stdlib.h>
#include <string.h>

#include "loopnic.h"

/* The original tables are shared with objects that are not the layer's, so it edits a copy. */
void *loopnic_copy_ops(void *table, size_t room, const void *original, size_t size)
{
	if (size > room)
		size = room;
	memcpy(table, original, size);
	memcpy(table, &size, sizeof(size));
	return table;
}

void *loopnic_guard_of(struct fid *fid)
{
	return container_of(fid->ops, struct loopnic_guard, fid.ops);
}

int loopnic_close(struct fid *fid)
{
	struct loopnic_guard *guard = loopnic_guard_of(fid);
	int ret = guard->core->close(fid);

	if (!ret)
		free(guard);
	return ret;
}

void loopnic_attach(struct loopnic_guard *guard, struct fid *fid)
{
	guard->core = fid->ops;
	fid->ops = loopnic_copy_table(guard->fid, guard->core);
	fid->ops->close = loopnic_close;
}

void loopnic_core_info(const struct fi_info *info, const struct loopnic_below *below,
		       struct loopnic_core_info *core)
{
	core->info = *info;
	core->info.next = NULL;
	if (!info->fabric_attr)
		return;

	core->info.fabric_attr = &core->fabric_attr;
	core->fabric_attr = *info->fabric_attr;
	core->fabric_attr.prov_name = (char *)below->name;
	/* verbs spins for ever on a version above its own. */
	core->fabric_attr.prov_version = 0;
	if (core->fabric_attr.name) {
		text_set(core->fabric_name.text, core->fabric_attr.name);
		loopnic_cut_suffix(core->fabric_name.text, below->suffix);
		core->fabric_attr.name = core->fabric_name.text;
	}
}
