/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Provider, fabric and domain names. */
#include <string.h>
#include <strings.h>

#include "loopnic.h"

/* The core drops answers whose name FI_PROVIDER does not list, so its form wins. */
struct loopnic_naming loopnic_how_named(const struct fi_info *hints)
{
	const char *hinted = hints && hints->fabric_attr ? hints->fabric_attr->prov_name : NULL;
	struct rig_provider_list list = loopnic_provider_list();
	struct loopnic_naming filter = { list.two_part, list.three_part }, naming;

	if (!hinted || !*hinted || !strcasecmp(hinted, LOOPNIC_VERBS))
		return filter;

	naming.three_part = !strcasecmp(hinted, RIG_THREE_PART_NAME);
	naming.two_part = !strcasecmp(hinted, RIG_TWO_PART_NAME) ||
			  !strcasecmp(hinted, LOOPNIC_NAME) ||
			  !strcasecmp(hinted, LOOPNIC_NAME ";" LOOPNIC_VERBS) ||
			  !strcasecmp(hinted, LOOPNIC_RDM_STEM ";" LOOPNIC_NAME);
	if ((naming.two_part || naming.three_part) && filter.two_part != filter.three_part)
		return filter;
	return naming;
}

bool loopnic_cut_suffix(char *name, const char *suffix)
{
	size_t length = strlen(name), tail = strlen(suffix);

	if (length <= tail || strcmp(name + length - tail, suffix) != 0)
		return false;
	name[length - tail] = '\0';
	return true;
}

struct rig_text loopnic_device_of(const char *domain_name)
{
	struct rig_text device;

	rig_set(device.text, domain_name);
	loopnic_cut_suffix(device.text, "-xrc");
	return device;
}
