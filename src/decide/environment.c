/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "decide/environment.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define IFACE RIG_VERBS_PREFIX "IFACE"
#define DEVICE_NAME RIG_VERBS_PREFIX "DEVICE_NAME"

/* With a number outside these, verbs offers no device, or none that can move data. */
static const struct {
	const char *name;
	int least, most;
} ranges[] = {
	{ RIG_VERBS_PREFIX "TX_SIZE", 0, INT_MAX },
	{ RIG_VERBS_PREFIX "RX_SIZE", 0, INT_MAX },
	{ RIG_VERBS_PREFIX "TX_IOV_LIMIT", 0, INT_MAX },
	{ RIG_VERBS_PREFIX "RX_IOV_LIMIT", 1, INT_MAX },
	{ RIG_VERBS_PREFIX "INLINE_SIZE", 0, INT_MAX },
	{ RIG_VERBS_PREFIX "MIN_RNR_TIMER", 0, 31 },
	{ RIG_VERBS_PREFIX "CQREAD_BUNCH_SIZE", 1, INT_MAX },
	{ RIG_VERBS_PREFIX "GID_IDX", 0, 255 },
	{ RIG_VERBS_PREFIX "DGRAM_NAME_SERVER_PORT", 0, 65535 },
};

/* Takes the first item off *@rest, which is NULL after the last. Empty items count. */
static bool next_item(const char **rest, const char *separators, struct rig_text *item)
{
	size_t length;

	if (!*rest)
		return false;
	length = strcspn(*rest, separators);
	*item = rig_format("%.*s", (int)length, *rest);
	*rest = (*rest)[length] ? *rest + length + 1 : NULL;
	return true;
}

static bool is_from_file(const struct rig_environment *environment, const char *name)
{
	struct rig_text item;

	for (const char *rest = environment->from_file; next_item(&rest, " ", &item);)
		if (!strcmp(item.text, name))
			return true;
	return false;
}

/* FI_VERBS_IFACE is "eth0" in /etc/libfabric.conf */
static struct rig_text describe(const struct rig_environment *environment, const char *name,
				const char *value)
{
	bool in_file = is_from_file(environment, name);

	return rig_format("%s is \"%.100s\"%s%s", name, value, in_file ? " in " : "",
			  in_file ? environment->file : "");
}

struct rig_fix *rig_fix_variable(const struct rig_environment *environment, const char *name)
{
	if (is_from_file(environment, name))
		return rig_fix_sudo("sed -i %s %s", rig_format("/^%s=/d", name).text,
				    environment->file);
	return rig_fix_unset(name);
}

struct rig_fix *rig_fix_provider_list(const struct rig_environment *environment, const char *value)
{
	if (is_from_file(environment, "FI_PROVIDER"))
		return rig_fix_sudo("sed -i %s %s",
				    rig_format("s/^FI_PROVIDER=.*/FI_PROVIDER=%s/", value).text,
				    environment->file);
	return rig_fix_export("FI_PROVIDER", value);
}

bool rig_find_variable(const struct rig_environment *environment, const char *name,
		       struct rig_text *value)
{
	size_t length = strlen(name);
	struct rig_text item;

	for (const char *rest = environment->variables; next_item(&rest, " ", &item);) {
		if (!strncmp(item.text, name, length) && item.text[length] == '=') {
			rig_set(value->text, item.text + length + 1);
			return true;
		}
	}
	return false;
}

/* As libfabric reads a number: in any of C's bases, and as 0 if it is none. */
static bool find_number(const struct rig_environment *environment, const char *name,
			struct rig_text *value, long *number)
{
	if (!rig_find_variable(environment, name, value))
		return false;
	*number = strtol(value->text, NULL, 0);
	return true;
}

struct rig_provider_list rig_read_provider_list(const char *value)
{
	struct rig_provider_list list = { 0 };
	struct rig_text item;

	if (*value == '^' || !strcasestr(value, RIG_PROJECT))
		return list;
	list.mentions_layer = true;
	/* An item admits every name that starts with it. A name starts with a core provider. */
	while (next_item(&value, ",", &item)) {
		if (!strcasecmp(item.text, RIG_TWO_PART_NAME))
			list.two_part = true;
		else if (!strcasecmp(item.text, RIG_THREE_PART_NAME))
			list.three_part = true;
		else if (!strcasecmp(item.text, RIG_RXD_NAME))
			list.over_rxd = true;
		else if (*item.text && !strcasestr(item.text, RIG_PROJECT) &&
			 strncasecmp(item.text, "ofi_", 4) != 0 &&
			 strncasecmp(item.text, "off_", 4) != 0)
			list.admits_others = true;
	}
	return list;
}

enum rig_effect rig_check_provider_list(const struct rig_environment *environment,
					struct rig_findings *findings)
{
	struct rig_provider_list list = rig_read_provider_list(environment->provider);
	const char *outcome;

	if (list.admits_others)
		outcome = "a program can get another provider, and leave the cable idle. A comma "
			  "divides choices; a semicolon joins layers";
	else if (list.mentions_layer && !list.two_part && !list.three_part && !list.over_rxd)
		outcome = "libfabric finds no provider. The layer's names are " RIG_TWO_PART_NAME
			  " and " RIG_THREE_PART_NAME;
	else
		return RIG_FINE;
	return rig_report_as(findings, RIG_FAILS, RIG_BAD_SETTING,
			     rig_fix_provider_list(environment, RIG_TWO_PART_NAME), "%s, so %s.",
			     describe(environment, "FI_PROVIDER", environment->provider).text,
			     outcome);
}

/* The first release with the same structures as @release. Both are as FI_VERSION() gives them. */
static uint32_t first_with_its_abi(uint32_t release)
{
	static const uint32_t changes[] = { 2 << 16 | 5, 2 << 16 | 0, 1 << 16 | 20 };

	for (size_t i = 0; i < ARRAY_SIZE(changes); i++)
		if (release >= changes[i])
			return changes[i];
	return 1 << 16 | 17;
}

bool rig_libfabric_serves(uint32_t running, uint32_t built)
{
	return running >= first_with_its_abi(built);
}

/* Not LD_PRELOAD, since the library needs the rdma-core that lies beside it. */
static struct rig_fix *search_first(const char *folder, const char *path)
{
	size_t length = strlen(folder);

	if (!path || !*path)
		return rig_fix_export("LD_LIBRARY_PATH", folder);
	/* It is first already, so the program has an RPATH. */
	if (strcspn(path, ":") == length && !strncmp(path, folder, length))
		return NULL;
	return rig_fix_run("export LD_LIBRARY_PATH=%s:%s", folder, path);
}

void rig_report_old_libfabric(uint32_t running, uint32_t built, const char *folder,
			      const char *library_path, struct rig_findings *findings)
{
	rig_report(findings, RIG_LIBFABRIC_TOO_OLD,
		   folder ? search_first(folder, library_path) : NULL,
		   "This program has libfabric %u.%u, and the provider was built against "
		   "%u.%u. Give the program the newer library, or build loopnic against the "
		   "older one, which must be 1.17 or later.",
		   running >> 16, running & 0xffff, built >> 16, built & 0xffff);
}

static enum rig_effect check_ranges(const struct rig_environment *environment,
				    struct rig_findings *findings)
{
	enum rig_effect effect = RIG_FINE;
	struct rig_text value;
	long number;

	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++) {
		const char *name = ranges[i].name;

		if (find_number(environment, name, &value, &number) &&
		    (number < ranges[i].least || number > ranges[i].most))
			effect = rig_report(findings, RIG_VERBS_FILTER,
					    rig_fix_variable(environment, name),
					    "%s, and verbs works only with %d to %d.",
					    describe(environment, name, value.text).text,
					    ranges[i].least, ranges[i].most);
	}
	return effect;
}

/* A netdev's full name selects that one alone, and anything else is a prefix. */
static bool iface_admits(const struct rig *rig, const char *item, const struct rig_port *port)
{
	const struct rig_link *exact = rig_link_named(rig, item);

	rig_foreach(link, rig->links) {
		if (exact->index ? link != exact : !rig_begins_with(link->name, item))
			continue;
		/* verbs takes a device whole, by a netdev of any of its ports. */
		rig_foreach(sibling, rig->ports)
			if (!strcmp(sibling->device, port->device) &&
			    rig_port_carries(rig, sibling, link->index))
				return true;
	}
	/* A port with no netdev has a fault of its own. */
	return !port->link;
}

static bool device_name_admits(const struct rig *rig, const char *item, const struct rig_port *port)
{
	return !strncasecmp(port->device, item, strlen(item));
}

static const struct filter {
	const char *name;
	bool (*admits)(const struct rig *rig, const char *item, const struct rig_port *port);
} filters[] = { { IFACE, iface_admits }, { DEVICE_NAME, device_name_admits } };

static bool filters_take_lists(const struct rig_environment *environment)
{
	return environment->libfabric_major > 2 ||
	       (environment->libfabric_major == 2 && environment->libfabric_minor >= 6);
}

static bool hides(const struct rig *rig, const struct filter *filter, const char *value,
		  const struct rig_port *port)
{
	struct rig_text item;

	while (next_item(&value, filters_take_lists(&rig->environment) ? "," : "", &item))
		if (filter->admits(rig, item.text, port))
			return false;
	return true;
}

/* The message is the same for every port, so that it is reported only once. */
static enum rig_effect report_filter(const struct rig *rig, const struct filter *filter,
				     const char *value, struct rig_findings *findings)
{
	const struct rig_environment *environment = &rig->environment;
	struct rig_text hidden = { "" };

	rig_foreach(port, rig->ports)
		if (hides(rig, filter, value, port))
			rig_join(&hidden, ", ", rig_port_text(rig, port).text);
	return rig_report(findings, RIG_VERBS_FILTER, rig_fix_variable(environment, filter->name),
			  "%s, which hides %s from verbs.%s",
			  describe(environment, filter->name, value).text, hidden.text,
			  strchr(value, ',') && !filters_take_lists(environment)
				  ? " It takes a list only from libfabric 2.6 on."
				  : "");
}

static enum rig_effect check_filters(const struct rig *rig, const struct rig_port *port,
				     struct rig_findings *findings)
{
	enum rig_effect effect = RIG_FINE;
	struct rig_text value;

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++)
		if (rig_find_variable(&rig->environment, filters[i].name, &value) &&
		    hides(rig, &filters[i], value.text, port))
			effect = report_filter(rig, &filters[i], value.text, findings);
	return effect;
}

enum rig_effect rig_check_port_environment(const struct rig *rig, const struct rig_port *port,
					   struct rig_findings *findings)
{
	enum rig_effect effect;

	if (!*rig->environment.variables)
		return RIG_FINE;
	effect = check_ranges(&rig->environment, findings);
	return rig_worse(effect, check_filters(rig, port, findings));
}

enum rig_effect rig_check_environment(const struct rig *rig, struct rig_findings *findings)
{
	enum rig_effect effect = rig_check_provider_list(&rig->environment, findings);
	size_t visible = 0;

	effect = rig_worse(effect, check_ranges(&rig->environment, findings));
	rig_foreach(port, rig->ports)
		visible += check_filters(rig, port, NULL) == RIG_FINE;
	/* Fewer than two ports make no loop, whichever is meant. */
	for (size_t i = 0; visible < 2 && i < rig->ports.count; i++)
		effect = rig_worse(effect, check_filters(rig, &rig->ports.items[i], findings));
	return effect;
}

static enum rig_effect check_rxm_queue(const struct rig_environment *environment, const char *name,
				       size_t wanted, struct rig_findings *findings)
{
	struct rig_text value;
	long size;

	if (!find_number(environment, name, &value, &size) || size <= 0 || (size_t)size >= wanted)
		return RIG_FINE;
	return rig_report(findings, RIG_VERBS_FILTER, rig_fix_variable(environment, name),
			  "%s, but this program asks for a queue of %zu entries.",
			  describe(environment, name, value.text).text, wanted);
}

enum rig_effect rig_check_rxm_queues(const struct rig_environment *environment, size_t tx_size,
				     size_t rx_size, struct rig_findings *findings)
{
	enum rig_effect effect =
		check_rxm_queue(environment, RIG_RXM_PREFIX "TX_SIZE", tx_size, findings);

	return rig_worse(effect,
			 check_rxm_queue(environment, RIG_RXM_PREFIX "RX_SIZE", rx_size, findings));
}

enum rig_effect rig_suspect_variables(const struct rig_environment *environment, const char *device,
				      bool rdm, struct rig_findings *findings)
{
	struct rig_text item, suspects = { "" };
	struct rig_fix *fix = NULL;

	for (const char *rest = environment->variables; next_item(&rest, " ", &item);) {
		if (!rig_begins_with(item.text, RIG_VERBS_PREFIX) &&
		    !(rdm && rig_begins_with(item.text, RIG_RXM_PREFIX)))
			continue;
		rig_join(&suspects, ", ", item.text);
		item.text[strcspn(item.text, "=")] = '\0';
		if (findings)
			fix = rig_fix_then(fix, rig_fix_variable(environment, item.text));
	}
	if (!*suspects.text)
		return RIG_FINE;
	return rig_report(findings, RIG_VERBS_FILTER, fix,
			  "libfabric offers no %s endpoint on %s, and the host shows no reason. "
			  "These settings can be one: %s.",
			  rdm ? "RDM" : "MSG", device, suspects.text);
}
