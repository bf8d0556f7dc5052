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
	struct rig_request settings;
	struct rig_ip elsewhere;
};

/* Before main(), while there is one thread, and before libfabric reads it. */
__attribute__((constructor)) static void add_layer_to_provider_list(void)
{
	const char *list = rig_get_setting("FI_PROVIDER");

	if (list && (!strcasecmp(list, "verbs") || !strcasecmp(list, "verbs;ofi_rxm") ||
		     !strcasecmp(list, "verbs;ofi_rxd")))
		rig_put_setting("FI_PROVIDER", rig_format("%s;" RIG_LAYER, list).text);
}

static enum rig_effect ask(const struct rig *rig, void *context, bool *is_tentative,
			   struct rig_findings *findings)
{
	struct call *call = context;
	struct pin_query query = { rig, call->settings, findings };
	enum rig_effect effect = call->decide(&query, call->asked, call->placed);

	*is_tentative = query.pin.choice.tentative;
	call->elsewhere = query.elsewhere;
	return effect;
}

bool pin_decide(pin_decision *decide, const void *asked, void *placed)
{
	struct rig_note note = { .kind = RIG_NOTE_ELSEWHERE };
	struct call call = { decide, asked, placed };
	int error = errno, effect = RIG_REFUSES;

	if (pin_load_libnl() && rig_read_settings(&call.settings))
		effect = rig_place(&(struct rig_placing){ ask, &call, .needs_gids = true });
	if (effect < 0 || effect == RIG_REFUSES) {
		errno = PIN_REFUSED;
		return false;
	}
	if (call.elsewhere.family) {
		rig_ip_to_sockaddr(&call.elsewhere, 0, 0, &note.remote);
		preload_send(&note);
	}
	errno = error;
	return true;
}
