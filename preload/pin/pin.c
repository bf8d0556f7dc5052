/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Putting a program's call to the rig, with the provider's settings. */
#include <errno.h>
#include <stdlib.h>

#include "pin.h"
#include "observe/observe.h"
#include "place/place.h"

struct question {
	pin_decision *decide;
	void *context;
	struct rig_request settings;
};

static const char *read_variable(const struct rig_setting *setting)
{
	return getenv(setting->variable);
}

static enum rig_effect ask(const struct rig *rig, void *context, bool *is_tentative,
			   struct rig_findings *findings)
{
	const struct question *question = context;
	struct rig_request request = question->settings;
	struct rig_pin pin = { 0 };
	enum rig_effect effect = question->decide(rig, &request, &pin, question->context, findings);

	*is_tentative = pin.choice.tentative;
	return effect;
}

bool pin_decide(pin_decision *decide, void *context)
{
	struct question question = { decide, context };
	int error = errno, effect = RIG_REFUSES;

	if (rig_read_settings(read_variable, true, &question.settings))
		effect = rig_place(&(struct rig_placing){ rig_observe_gids, ask, &question });
	if (effect < 0 || effect == RIG_REFUSES) {
		errno = PIN_REFUSED;
		return false;
	}
	errno = error;
	return true;
}

void pin_note_elsewhere(const struct rig_ip *peer)
{
	struct rig_note note = { .kind = RIG_NOTE_ELSEWHERE };

	rig_ip_to_sockaddr(peer, 0, 0, &note.remote);
	preload_send(&note);
}
