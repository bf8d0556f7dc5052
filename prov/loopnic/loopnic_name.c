/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Provider, fabric and domain names. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "loopnic.h"

static bool is_name(const char *text, size_t length, const char *name)
{
	return length == strlen(name) && !strncasecmp(text, name, length);
}

static void note_name(const char *text, size_t length, struct loopnic_naming *naming)
{
	naming->two_part |= is_name(text, length, LOOPNIC_VERBS ";" LOOPNIC_NAME);
	naming->three_part |= is_name(text, length, LOOPNIC_RXM ";" LOOPNIC_NAME);
}

static struct loopnic_naming named_by_filter(void)
{
	struct loopnic_naming naming = { 0 };
	const char *list = getenv("FI_PROVIDER");

	if (!list || *list == '^')
		return naming;
	while (*list) {
		size_t length = strcspn(list, ",");

		note_name(list, length, &naming);
		list += length + (list[length] == ',');
	}
	return naming;
}

/* The core drops answers whose name FI_PROVIDER does not list, so its form wins. */
struct loopnic_naming loopnic_how_named(const struct fi_info *hints)
{
	const char *hinted = hints && hints->fabric_attr ? hints->fabric_attr->prov_name : NULL;
	struct loopnic_naming filter = named_by_filter(), naming = { 0 };

	if (!hinted || !*hinted || !strcasecmp(hinted, LOOPNIC_VERBS))
		return filter;

	note_name(hinted, strlen(hinted), &naming);
	naming.two_part |= !strcasecmp(hinted, LOOPNIC_NAME) ||
			   !strcasecmp(hinted, LOOPNIC_NAME ";" LOOPNIC_VERBS);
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
