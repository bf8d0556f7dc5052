/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The settings as libfabric's parameters, which its configuration file can set too. */
#include "loopnic.h"

void loopnic_define_settings(void)
{
	for (size_t i = 0; i < RIG_SETTING_COUNT; i++)
		fi_param_define(&loopnic_prov, rig_settings[i]->name, FI_PARAM_STRING, "%s",
				rig_settings[i]->help);
}

static const char *read_parameter(const struct rig_setting *setting)
{
	char *text = NULL;

	fi_param_get_str(&loopnic_prov, setting->name, &text);
	return text;
}

bool loopnic_read_settings(enum fi_ep_type type, struct rig_request *request)
{
	return rig_read_settings(read_parameter, type == FI_EP_RDM, request);
}
