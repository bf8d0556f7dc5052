/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "config.h"

#include "loopnic.h"

static void cleanup(void)
{
	loopnic_forget_rig();
	loopnic_forget_reports();
}

struct fi_provider loopnic_prov = {
	.name = LOOPNIC_NAME,
	.version = FI_VERSION(LOOPNIC_MAJOR_VERSION, LOOPNIC_MINOR_VERSION),
	.getinfo = loopnic_getinfo,
	.fabric = loopnic_fabric,
	.cleanup = cleanup,
};

__attribute__((visibility("default"))) struct fi_provider *fi_prov_ini(void);

/* Every libfabric process on the host runs this, under the library's lock: it does no I/O. */
struct fi_provider *fi_prov_ini(void)
{
	/* The layer adds no call of its own, so it serves whichever API the library does. */
	loopnic_prov.fi_version = fi_version();
	loopnic_define_settings();
	return &loopnic_prov;
}
