/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "config.h"

#include "loopnic.h"

static void cleanup(void)
{
	loopnic_report_if_never_asked();
	loopnic_forget_attempts();
	forget_snapshot();
	forget_said();
}

struct fi_provider loopnic_prov = {
	.name = LOOPNIC_NAME,
	.version = FI_VERSION(LOOPNIC_MAJOR_VERSION, LOOPNIC_MINOR_VERSION),
	.getinfo = loopnic_getinfo,
	.fabric = loopnic_fabric,
	.cleanup = cleanup,
};

__attribute__((visibility("default"))) struct fi_provider *fi_prov_ini(void);

/*
 * Every libfabric process on the host runs this, under the library's lock. It does no I/O unless
 * FI_PROVIDER names the layer.
 */
struct fi_provider *fi_prov_ini(void)
{
	/* The layer adds no call of its own, so it serves whichever API the library does. */
	loopnic_prov.fi_version = fi_version();
	/* So that fi_info -e lists them. They are read with get_setting(). */
	for (size_t i = 0; i < SETTING_COUNT; i++)
		fi_param_define(&loopnic_prov, provider_settings[i]->name, FI_PARAM_STRING, "%s",
				provider_settings[i]->help);
	loopnic_read_provider_list();
	return &loopnic_prov;
}
