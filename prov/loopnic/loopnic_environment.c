/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * libfabric's own settings. FI_PROVIDER is judged as the library starts, since a program's hints
 * can keep it from ever calling the layer.
 */
#include <errno.h>
#include <string.h>
#include <strings.h>

#include "loopnic.h"
#include "observe/observe.h"

static struct environment environment;
static struct provider_list provider_list;
static atomic_bool awaits_request;

/* From libfabric itself: this is read in every process that loads the layer, and needs no I/O. */
static const char *provider_setting(void)
{
	char *value = NULL;

	fi_param_get_str(NULL, "provider", &value);
	return value ? value : "";
}

static void observe(void)
{
	observe_environment(&environment);
	text_set(environment.provider, provider_setting());
}

const struct environment *loopnic_environment(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, observe);
	return &environment;
}

/* The core reads it once, at this time, and ignores later changes. */
void loopnic_read_provider_list(void)
{
	struct findings findings = { 0 };

	provider_list = read_provider_list(provider_setting());
	if (!provider_list.mentions_layer)
		return;
	awaits_request = check_provider_list(loopnic_environment(), &findings) == EFFECT_FINE;
	say_findings(&findings);
}

/* The core drops answers whose name FI_PROVIDER does not list, so its form wins. */
static struct loopnic_naming read_naming(const struct fi_info *hints)
{
	const char *hinted = hints && hints->fabric_attr ? hints->fabric_attr->prov_name : NULL;
	struct loopnic_naming filter = {
		provider_list.two_part, provider_list.three_part || provider_list.over_rxd,
		provider_list.over_rxd && !provider_list.three_part ? &loopnic_rxd : &loopnic_rxm
	};
	struct loopnic_naming naming;

	if (!hinted || !*hinted || !strcasecmp(hinted, loopnic_verbs.name))
		return filter;

	naming.rdm = strcasestr(hinted, "ofi_rxd") ? &loopnic_rxd : &loopnic_rxm;
	naming.three_part =
		!strcasecmp(hinted, text_format("%s;" LOOPNIC_NAME, naming.rdm->name).text);
	naming.two_part =
		!strcasecmp(hinted, TWO_PART_NAME) || !strcasecmp(hinted, LOOPNIC_NAME) ||
		!strcasecmp(hinted, LOOPNIC_NAME ";verbs") ||
		!strcasecmp(hinted, text_format("%s;" LOOPNIC_NAME, naming.rdm->stem).text);
	if ((naming.two_part || naming.three_part) && filter.two_part != filter.three_part) {
		filter.rdm = naming.two_part && filter.three_part ? filter.rdm : naming.rdm;
		return filter;
	}
	if (!naming.two_part && !naming.three_part && strcasestr(hinted, PROJECT_NAME))
		loopnic_say(FINDING_BAD_SETTING, NULL,
			    "This program asks for the provider \"%s\". The layer's names "
			    "are " TWO_PART_NAME " and " THREE_PART_NAME ".",
			    hinted);
	return naming;
}

struct loopnic_naming loopnic_how_named(const struct fi_info *hints)
{
	struct loopnic_naming naming = read_naming(hints);
	enum fi_ep_type type = hints && hints->ep_attr ? hints->ep_attr->type : FI_EP_UNSPEC;

	if (naming.two_part || naming.three_part)
		awaits_request = false;
	if ((type == FI_EP_MSG || type == FI_EP_DGRAM) && !naming.two_part && naming.three_part &&
	    provider_list.mentions_layer)
		loopnic_report_provider_list(
			type == FI_EP_MSG
				? "which serves RDM alone, and this program asks for MSG"
				: "which serves RDM alone, and this program asks for DGRAM",
			TWO_PART_NAME);
	return naming;
}

/* This is known only at exit, since a program may try other names first. */
void loopnic_report_if_never_asked(void)
{
	/* fi_info starts the library to list providers or variables, and then asks for nothing. */
	if (!awaits_request || !strcmp(program_invocation_short_name, "fi_info"))
		return;
	loopnic_say(FINDING_BAD_SETTING,
		    fix_then(fix_variable(&environment, "FI_PROVIDER"), fix_steer()),
		    "FI_PROVIDER names the layer, but this program never asked for it. Hints "
		    "that name another provider, such as verbs;ofi_rxm, then match nothing. "
		    "Take that name out of them, start it with fi_loopnic run, or steer the host "
		    "and use its IPv4 addresses.");
}

void loopnic_report_provider_list(const char *cause, const char *better)
{
	loopnic_say(FINDING_BAD_SETTING, fix_provider_list(loopnic_environment(), better),
		    "FI_PROVIDER is \"%s\", %s.", environment.provider, cause);
}
