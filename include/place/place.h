/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Deciding inside another's program: what the provider and the pin library of `run --pin` share. */
#ifndef PLACE_PLACE_H
#define PLACE_PLACE_H

#include "decide/choice.h"

/* settings.c */
struct provider_setting {
	const char *name, *variable, *help;
	const struct setting_word *words; /* NULL if it takes any text */
};

#define SETTING_COUNT 4
extern const struct provider_setting *const provider_settings[SETTING_COUNT];

/* A request that holds the settings alone. Returns false, having said why, if one is wrong. */
bool read_settings(struct path_request *request);
/* Whether a launcher such as mpirun has started this process. */
bool is_rank(void);

/* cache.c */
struct placement {
	/* It may be called again with a newer snapshot, and must copy what it keeps. */
	enum effect (*decide)(const struct snapshot *snap, void *context, bool *is_tentative,
			      struct findings *findings);
	void *context;
	/* If set, this gets each new snapshot first. */
	void (*complete)(struct snapshot *snap);
	bool needs_gids; /* the whole tables, which take as long to read as all the rest */
};

/* Looks at the host, decides, and says the findings. Returns the worst effect, or -errno. */
int place_endpoint(const struct placement *placing);
/* Only with no other thread left. */
void forget_snapshot(void);

/* say.c */
/* Prints each cause once, and frees @findings. */
void say_findings(struct findings *findings);
void forget_said(void);

#endif
