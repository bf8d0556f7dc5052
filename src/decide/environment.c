/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "decide/environment.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define IFACE VERBS_PREFIX "IFACE"
#define DEVICE_NAME VERBS_PREFIX "DEVICE_NAME"

/* With a number outside these, verbs offers no device, or none that can move data. */
static const struct {
	const char *name;
	int least, most;
} ranges[] = {
	{ VERBS_PREFIX "TX_SIZE", 0, INT_MAX },
	{ VERBS_PREFIX "RX_SIZE", 0, INT_MAX },
	{ VERBS_PREFIX "TX_IOV_LIMIT", 0, INT_MAX },
	{ VERBS_PREFIX "RX_IOV_LIMIT", 1, INT_MAX },
	{ VERBS_PREFIX "INLINE_SIZE", 0, INT_MAX },
	{ VERBS_PREFIX "MIN_RNR_TIMER", 0, 31 },
	{ VERBS_PREFIX "CQREAD_BUNCH_SIZE", 1, INT_MAX },
	{ VERBS_PREFIX "GID_IDX", 0, 255 },
	{ VERBS_PREFIX "DGRAM_NAME_SERVER_PORT", 0, 65535 },
};

/* Takes the first item off *@rest, which is NULL after the last. Empty items count. */
static bool next_item(const char **rest, const char *separators, struct text *item)
{
	size_t length;

	if (!*rest)
		return false;
	length = strcspn(*rest, separators);
	*item = text_format("%.*s", (int)length, *rest);
	*rest = (*rest)[length] ? *rest + length + 1 : NULL;
	return true;
}

static bool is_from_file(const struct environment *environment, const char *name)
{
	struct text item;

	for (const char *rest = environment->from_file; next_item(&rest, " ", &item);)
		if (!strcmp(item.text, name))
			return true;
	return false;
}

/* FI_VERBS_IFACE is "eth0" in /etc/libfabric.conf */
static struct text describe(const struct environment *environment, const char *name,
			    const char *value)
{
	bool in_file = is_from_file(environment, name);

	return text_format("%s is \"%s\"%s%s", name, value, in_file ? " in " : "",
			   in_file ? environment->file : "");
}

struct fix *fix_variable(const struct environment *environment, const char *name)
{
	if (is_from_file(environment, name))
		return fix_sudo("sed -i %s %s", text_format("/^%s=/d", name).text,
				environment->file);
	return fix_unset(name);
}

struct fix *fix_provider_list(const struct environment *environment, const char *value)
{
	if (is_from_file(environment, "FI_PROVIDER"))
		return fix_sudo("sed -i %s %s",
				text_format("s/^FI_PROVIDER=.*/FI_PROVIDER=%s/", value).text,
				environment->file);
	return fix_export("FI_PROVIDER", value);
}

bool find_variable(const struct environment *environment, const char *name, struct text *value)
{
	size_t length = strlen(name);
	struct text item;

	for (const char *rest = environment->variables; next_item(&rest, " ", &item);) {
		if (!strncmp(item.text, name, length) && item.text[length] == '=') {
			text_set(value->text, item.text + length + 1);
			return true;
		}
	}
	return false;
}

/* As libfabric reads a number: in any of C's bases, and as 0 if it is none. */
static bool find_number(const struct environment *environment, const char *name, struct text *value,
			long *number)
{
	if (!find_variable(environment, name, value))
		return false;
	*number = strtol(value->text, NULL, 0);
	return true;
}

struct provider_list read_provider_list(const char *value)
{
	struct provider_list list = { 0 };
	struct text item;

	if (*value == '^' || !strcasestr(value, PROJECT_NAME))
		return list;
	list.mentions_layer = true;
	/* An item admits every name that starts with it. A name starts with a core provider. */
	while (next_item(&value, ",", &item)) {
		if (!strcasecmp(item.text, TWO_PART_NAME))
			list.two_part = true;
		else if (!strcasecmp(item.text, THREE_PART_NAME))
			list.three_part = true;
		else if (!strcasecmp(item.text, RXD_NAME))
			list.over_rxd = true;
		else if (*item.text && !strcasestr(item.text, PROJECT_NAME) &&
			 strncasecmp(item.text, "ofi_", 4) != 0 &&
			 strncasecmp(item.text, "off_", 4) != 0)
			list.admits_others = true;
	}
	return list;
}

enum effect check_provider_list(const struct environment *environment, struct findings *findings)
{
	struct provider_list list = read_provider_list(environment->provider);
	const char *outcome;

	if (list.admits_others)
		outcome = "a program can get another provider, and leave the cable idle. A comma "
			  "divides choices; a semicolon joins layers";
	else if (list.mentions_layer && !list.two_part && !list.three_part && !list.over_rxd)
		outcome = "libfabric finds no provider. The layer's names are " TWO_PART_NAME
			  " and " THREE_PART_NAME;
	else
		return EFFECT_FINE;
	return add_finding_as(findings, EFFECT_FAILS, FINDING_BAD_SETTING,
			      fix_provider_list(environment, TWO_PART_NAME), "%s, so %s.",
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

bool libfabric_serves(uint32_t running, uint32_t built)
{
	return running >= first_with_its_abi(built);
}

/* Not LD_PRELOAD, since the library needs the rdma-core that lies beside it. */
static struct fix *search_first(const char *folder, const char *path)
{
	size_t length = strlen(folder);

	if (!path || !*path)
		return fix_export("LD_LIBRARY_PATH", folder);
	/* It is first already, so the program has an RPATH. */
	if (strcspn(path, ":") == length && !strncmp(path, folder, length))
		return NULL;
	return fix_run("export LD_LIBRARY_PATH=%s:%s", folder, path);
}

void report_old_libfabric(uint32_t running, uint32_t built, const char *folder,
			  const char *library_path, struct findings *findings)
{
	add_finding(findings, FINDING_LIBFABRIC_TOO_OLD,
		    folder ? search_first(folder, library_path) : NULL,
		    "This program has libfabric %u.%u, and the provider was built against "
		    "%u.%u. Give the program the newer library, or build loopnic against the "
		    "older one, which must be 1.17 or later.",
		    running >> 16, running & 0xffff, built >> 16, built & 0xffff);
}

static enum effect check_ranges(const struct environment *environment, struct findings *findings)
{
	enum effect effect = EFFECT_FINE;
	struct text value;
	long number;

	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++) {
		const char *name = ranges[i].name;

		if (find_number(environment, name, &value, &number) &&
		    (number < ranges[i].least || number > ranges[i].most))
			effect = add_finding(findings, FINDING_VERBS_FILTER,
					     fix_variable(environment, name),
					     "%s, and verbs works only with %d to %d.",
					     describe(environment, name, value.text).text,
					     ranges[i].least, ranges[i].most);
	}
	return effect;
}

/* A netdev's full name selects that one alone, and anything else is a prefix. */
static bool iface_admits(const struct snapshot *snap, const char *item, const struct port *port)
{
	const struct link *exact = link_named(snap, item);

	list_foreach(link, snap->links) {
		if (exact->index ? link != exact : !text_begins_with(link->name, item))
			continue;
		/* verbs takes a device whole, by a netdev of any of its ports. */
		list_foreach(sibling, snap->ports)
			if (!strcmp(sibling->device, port->device) &&
			    port_carries(snap, sibling, link->index))
				return true;
	}
	/* A port with no netdev has a fault of its own. */
	return !port->link;
}

static bool device_name_admits(const struct snapshot *snap, const char *item,
			       const struct port *port)
{
	return !strncasecmp(port->device, item, strlen(item));
}

static const struct filter {
	const char *name;
	bool (*admits)(const struct snapshot *snap, const char *item, const struct port *port);
} filters[] = { { IFACE, iface_admits }, { DEVICE_NAME, device_name_admits } };

static bool filters_take_lists(const struct environment *environment)
{
	return environment->libfabric_major > 2 ||
	       (environment->libfabric_major == 2 && environment->libfabric_minor >= 6);
}

static bool hides(const struct snapshot *snap, const struct filter *filter, const char *value,
		  const struct port *port)
{
	struct text item;

	while (next_item(&value, filters_take_lists(&snap->environment) ? "," : "", &item))
		if (filter->admits(snap, item.text, port))
			return false;
	return true;
}

/* The message is the same for every port, so that it is reported only once. */
static enum effect report_filter(const struct snapshot *snap, const struct filter *filter,
				 const char *value, struct findings *findings)
{
	const struct environment *environment = &snap->environment;
	struct text hidden = { "" };

	list_foreach(port, snap->ports)
		if (hides(snap, filter, value, port))
			text_join(&hidden, ", ", port_text(snap, port).text);
	return add_finding(findings, FINDING_VERBS_FILTER, fix_variable(environment, filter->name),
			   "%s, which hides %s from verbs.%s",
			   describe(environment, filter->name, value).text, hidden.text,
			   strchr(value, ',') && !filters_take_lists(environment)
				   ? " It takes a list only from libfabric 2.6 on."
				   : "");
}

static enum effect check_filters(const struct snapshot *snap, const struct port *port,
				 struct findings *findings)
{
	enum effect effect = EFFECT_FINE;
	struct text value;

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++)
		if (find_variable(&snap->environment, filters[i].name, &value) &&
		    hides(snap, &filters[i], value.text, port))
			effect = report_filter(snap, &filters[i], value.text, findings);
	return effect;
}

enum effect check_port_environment(const struct snapshot *snap, const struct port *port,
				   struct findings *findings)
{
	enum effect effect;

	if (!*snap->environment.variables)
		return EFFECT_FINE;
	effect = check_ranges(&snap->environment, findings);
	return effect_worse(effect, check_filters(snap, port, findings));
}

enum effect check_environment(const struct snapshot *snap, struct findings *findings)
{
	enum effect effect = check_provider_list(&snap->environment, findings);
	size_t visible = 0;

	effect = effect_worse(effect, check_ranges(&snap->environment, findings));
	list_foreach(port, snap->ports)
		visible += check_filters(snap, port, NULL) == EFFECT_FINE;
	/* Fewer than two ports make no loop, whichever is meant. */
	for (size_t i = 0; visible < 2 && i < snap->ports.count; i++)
		effect = effect_worse(effect, check_filters(snap, &snap->ports.items[i], findings));
	return effect;
}

static enum effect check_rxm_queue(const struct environment *environment, const char *name,
				   size_t wanted, struct findings *findings)
{
	struct text value;
	long size;

	if (!find_number(environment, name, &value, &size) || size <= 0 || (size_t)size >= wanted)
		return EFFECT_FINE;
	return add_finding(findings, FINDING_VERBS_FILTER, fix_variable(environment, name),
			   "%s, but this program asks for a queue of %zu entries.",
			   describe(environment, name, value.text).text, wanted);
}

enum effect check_rxm_queues(const struct environment *environment, size_t tx_size, size_t rx_size,
			     struct findings *findings)
{
	enum effect effect = check_rxm_queue(environment, RXM_PREFIX "TX_SIZE", tx_size, findings);

	return effect_worse(effect,
			    check_rxm_queue(environment, RXM_PREFIX "RX_SIZE", rx_size, findings));
}

enum effect suspect_variables(const struct environment *environment, const char *device, bool rdm,
			      struct findings *findings)
{
	struct text item, suspects = { "" };
	struct fix *fix = NULL;

	for (const char *rest = environment->variables; next_item(&rest, " ", &item);) {
		if (!text_begins_with(item.text, VERBS_PREFIX) &&
		    !(rdm && text_begins_with(item.text, RXM_PREFIX)))
			continue;
		text_join(&suspects, ", ", item.text);
		item.text[strcspn(item.text, "=")] = '\0';
		if (findings)
			fix = fix_then(fix, fix_variable(environment, item.text));
	}
	if (!*suspects.text)
		return EFFECT_FINE;
	return add_finding(findings, FINDING_VERBS_FILTER, fix,
			   "libfabric offers no %s endpoint on %s, and the host shows no reason. "
			   "These settings can be one: %s.",
			   rdm ? "RDM" : "MSG", device, suspects.text);
}
