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

static void __attribute__((format(printf, 5, 0)))
store(struct rig_findings *findings, enum rig_effect effect, enum rig_finding_id id,
      const char *fix, const char *format, va_list args)
{
	struct rig_finding finding = { .id = id, .effect = effect }, *slot;

	vsnprintf(finding.message, sizeof(finding.message), format, args);
	rig_set(finding.fix, fix);
	blank_controls(finding.message);
	blank_controls(finding.fix);

	rig_foreach(known, findings->list) {
		if (known->id != id || strcmp(known->message, finding.message) != 0)
			continue;
		if (known->effect < effect)
			*known = finding;
		return;
	}

	slot = rig_append(findings->list);
	if (slot)
		*slot = finding;
	else
		findings->lost = rig_worse(findings->lost, effect);
}

enum rig_effect rig_report(struct rig_findings *findings, enum rig_finding_id id, const char *fix,
			   const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (findings)
		store(findings, kinds[id].effect, id, fix, format, args);
	va_end(args);
	return kinds[id].effect;
}

enum rig_effect rig_report_as(struct rig_findings *findings, enum rig_effect effect,
			      enum rig_finding_id id, const char *fix, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (findings)
		store(findings, effect, id, fix, format, args);
	va_end(args);
	return effect;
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
	free(findings->list.items);
	memset(findings, 0, sizeof(*findings));
}
