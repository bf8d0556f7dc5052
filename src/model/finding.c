/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "model/finding.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KIND(symbol, id, effect) [symbol] = { id, effect },
static const struct {
	const char *name;
	enum rig_effect effect;
} kinds[] = { RIG_FINDINGS(KIND) };

/* A message is one line whatever the user or a snapshot put into it. */
static void blank_controls(char *text)
{
	for (; *text; text++)
		if ((unsigned char)*text < ' ' || *text == '\x7f')
			*text = '?';
}

static struct rig_finding *find_same(const struct rig_findings *findings,
				     const struct rig_finding *finding)
{
	rig_foreach(known, findings->list)
		if (known->id == finding->id && !strcmp(known->message, finding->message))
			return known;
	return NULL;
}

void rig_add_finding(struct rig_findings *findings, enum rig_effect effect, enum rig_finding_id id,
		     struct rig_fix *fix, const char *format, ...)
{
	struct rig_finding finding = { .id = id, .effect = effect, .fix = fix }, *slot;
	va_list args;

	va_start(args, format);
	rig_vformat(finding.message, sizeof(finding.message), format, args);
	va_end(args);
	blank_controls(finding.message);

	slot = find_same(findings, &finding);
	if (slot && slot->effect >= effect) {
		rig_fix_free(fix);
	} else if (slot || (slot = rig_append(findings->list))) {
		rig_fix_free(slot->fix);
		*slot = finding;
	} else {
		rig_fix_free(fix);
		findings->lost = rig_worse(findings->lost, effect);
	}
}

enum rig_effect rig_usual_effect(enum rig_finding_id id)
{
	return kinds[id].effect;
}

const char *rig_finding_name(enum rig_finding_id id)
{
	return kinds[id].name;
}

enum rig_effect rig_worst(const struct rig_findings *findings)
{
	enum rig_effect worst = findings->lost;

	rig_foreach(finding, findings->list)
		worst = rig_worse(worst, finding->effect);
	return worst;
}

void rig_findings_free(struct rig_findings *findings)
{
	rig_foreach(finding, findings->list)
		rig_fix_free(finding->fix);
	free(findings->list.items);
	memset(findings, 0, sizeof(*findings));
}

static bool needs_up(const struct rig_finding *finding)
{
	for (const struct rig_fix *step = finding->fix; step; step = step->next)
		if (step->kind == RIG_FIX_UP)
			return true;
	return false;
}

void rig_findings_put_up_last(struct rig_findings *findings)
{
	struct rig_finding *items = findings->list.items;

	for (size_t i = 1; i < findings->list.count; i++)
		for (size_t at = i; at && needs_up(&items[at - 1]) && !needs_up(&items[at]); at--) {
			struct rig_finding earlier = items[at - 1];

			items[at - 1] = items[at];
			items[at] = earlier;
		}
}
