/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Deciding on a program's call, with the host's snapshot and the provider's settings. */
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "pin.h"
#include "decide/environment.h"
#include "observe/observe.h"
#include "place/place.h"

struct call {
	pin_decision *decide;
	const void *asked;
	void *placed;
	struct path_request settings;
	struct ip_addr elsewhere;
};

/* Before main(), while there is one thread, and before libfabric reads it. */
__attribute__((constructor)) static void add_layer_to_provider_list(void)
{
	const char *list = get_setting("FI_PROVIDER");

	if (list && (!strcasecmp(list, "verbs") || !strcasecmp(list, "verbs;ofi_rxm") ||
		     !strcasecmp(list, "verbs;ofi_rxd")))
		put_setting("FI_PROVIDER", text_format("%s;" LAYER_NAME, list).text);
}

static enum effect ask(const struct snapshot *snap, void *context, bool *is_tentative,
		       struct findings *findings)
{
	struct call *call = context;
	struct pin_query query = { snap, call->settings, findings };
	enum effect effect = call->decide(&query, call->asked, call->placed);

	*is_tentative = query.pin.choice.tentative;
	call->elsewhere = query.elsewhere;
	return effect;
}

bool pin_decide(pin_decision *decide, const void *asked, void *placed)
{
	struct record record = { .kind = RECORD_ELSEWHERE };
	struct call call = { decide, asked, placed };
	int error = errno, effect = EFFECT_REFUSES;

	if (pin_load_libnl() && read_settings(&call.settings))
		effect = place_endpoint(&(struct placement){ ask, &call, .needs_gids = true });
	if (effect < 0 || effect == EFFECT_REFUSES) {
		errno = PIN_REFUSED;
		return false;
	}
	if (call.elsewhere.family) {
		ip_to_sockaddr(&call.elsewhere, 0, 0, &record.remote);
		preload_send(&record);
	}
	errno = error;
	return true;
}
