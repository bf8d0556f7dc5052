/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The settings as libfabric's parameters, so that fi_info -e lists them. */
#include "loopnic.h"

void loopnic_define_settings(void)
{
	for (size_t i = 0; i < RIG_SETTING_COUNT; i++)
		fi_param_define(&loopnic_prov, rig_settings[i]->name, FI_PARAM_STRING, "%s",
				rig_settings[i]->help);
}

bool loopnic_read_settings(enum fi_ep_type type, struct rig_request *request)
{
	return rig_read_settings(type == FI_EP_RDM, request);
}
