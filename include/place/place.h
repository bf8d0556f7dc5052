/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Deciding inside another's program: what the provider and the pin library of `run --pin` share. */
#ifndef RIG_PLACE_H
#define RIG_PLACE_H

#include "decide/choice.h"

/* settings.c */
struct rig_setting {
	const char *name, *variable, *help;
	const struct rig_word *words; /* NULL if it takes any text */
};

#define RIG_SETTING_COUNT 4
extern const struct rig_setting *const rig_settings[RIG_SETTING_COUNT];

/* A request that holds the settings alone. Returns false, having said why, if one is wrong. */
bool rig_read_settings(struct rig_request *request);
/* Whether a launcher such as mpirun has started this process. */
bool rig_is_rank(void);

/* cache.c */
struct rig_placing {
	/* It may be called again with a newer snapshot, and must copy what it keeps. */
	enum rig_effect (*decide)(const struct rig *rig, void *context, bool *is_tentative,
				  struct rig_findings *findings);
	void *context;
	/* If set, this gets each new snapshot first. */
	void (*complete)(struct rig *rig);
	bool needs_gids; /* the whole tables, which take as long to read as all the rest */
};

/* Looks at the host, decides, and says the findings. Returns the worst effect, or -errno. */
int rig_place(const struct rig_placing *placing);
/* Only with no other thread left. */
void rig_forget_snapshot(void);

/* say.c */
/* Prints each cause once, and frees @findings. */
void rig_say(struct rig_findings *findings);
void rig_forget_said(void);

#endif
