/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "model/finding.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KIND(symbol, id, effect) [symbol] = { id, effect },
static const struct {
	const char *name;
	enum effect effect;
} kinds[] = { FINDING_TABLE(KIND) };

/* A message is one line whatever the user or a snapshot put into it. */
static void blank_controls(char *text)
{
	for (; *text; text++)
		if ((unsigned char)*text < ' ' || *text == '\x7f')
			*text = '?';
}

static struct finding *find_same(const struct findings *findings, const struct finding *finding)
{
	list_foreach(known, findings->list)
		if (known->id == finding->id && !strcmp(known->message, finding->message))
			return known;
	return NULL;
}

void findings_append(struct findings *findings, enum effect effect, enum finding_id id,
		     struct fix *fix, const char *format, ...)
{
	struct finding finding = { .id = id, .effect = effect, .fix = fix }, *slot;
	va_list args;

	va_start(args, format);
	text_vformat(finding.message, sizeof(finding.message), format, args);
	va_end(args);
	blank_controls(finding.message);

	slot = find_same(findings, &finding);
	if (slot && slot->effect >= effect) {
		fix_free(fix);
	} else if (slot || (slot = list_append(findings->list))) {
		fix_free(slot->fix);
		*slot = finding;
	} else {
		fix_free(fix);
		findings->lost = effect_worse(findings->lost, effect);
	}
}

enum effect usual_effect(enum finding_id id)
{
	return kinds[id].effect;
}

const char *finding_name(enum finding_id id)
{
	return kinds[id].name;
}

enum effect findings_worst(const struct findings *findings)
{
	enum effect worst = findings->lost;

	list_foreach(finding, findings->list)
		worst = effect_worse(worst, finding->effect);
	return worst;
}

void findings_free(struct findings *findings)
{
	list_foreach(finding, findings->list)
		fix_free(finding->fix);
	free(findings->list.items);
	memset(findings, 0, sizeof(*findings));
}

static bool needs_up(const struct finding *finding)
{
	for (const struct fix *step = finding->fix; step; step = step->next)
		if (step->kind == FIX_UP)
			return true;
	return false;
}

void findings_put_up_last(struct findings *findings)
{
	struct finding *items = findings->list.items;

	for (size_t i = 1; i < findings->list.count; i++)
		for (size_t at = i; at && needs_up(&items[at - 1]) && !needs_up(&items[at]); at--) {
			struct finding earlier = items[at - 1];

			items[at - 1] = items[at];
			items[at] = earlier;
		}
}
