/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Faults in libfabric's settings. */
#ifndef DECIDE_ENVIRONMENT_H
#define DECIDE_ENVIRONMENT_H

#include "decide/loop.h"

#define PROJECT_NAME "loopnic"
#define LAYER_NAME "ofi_" PROJECT_NAME
#define TWO_PART_NAME "verbs;" LAYER_NAME
#define THREE_PART_NAME "verbs;ofi_rxm;" LAYER_NAME
#define RXD_NAME "verbs;ofi_rxd;" LAYER_NAME

/* What a value of FI_PROVIDER says of the layer. One that begins with ^ says nothing. */
struct provider_list {
	bool mentions_layer; /* in any spelling, right or wrong */
	bool two_part, three_part, over_rxd;
	bool admits_others; /* a program could get a provider that is not the layer */
};

struct provider_list read_provider_list(const char *value);
/* The command that gives FI_PROVIDER this @value, in the place where it was set. */
struct fix *fix_provider_list(const struct environment *environment, const char *value);
/* The command that takes the variable @name out of the place where it was set. */
struct fix *fix_variable(const struct environment *environment, const char *name);
/* Whether a variable of verbs or ofi_rxm is set, and if so its @value. */
bool find_variable(const struct environment *environment, const char *name, struct text *value);

/* Whether the release @running can load a provider that was built against @built. */
bool libfabric_serves(uint32_t running, uint32_t built);
/* @folder holds the release @built, and @library_path is LD_LIBRARY_PATH. Either may be NULL. */
void report_old_libfabric(uint32_t running, uint32_t built, const char *folder,
			  const char *library_path, struct findings *findings);

/* The faults that hold whatever the loop. */
enum effect check_environment(const struct snapshot *snap, struct findings *findings);
/* The part of those that is about FI_PROVIDER. */
enum effect check_provider_list(const struct environment *environment, struct findings *findings);
/* The variables that keep verbs from offering @port. */
enum effect check_port_environment(const struct snapshot *snap, const struct port *port,
				   struct findings *findings);
/* The variables that keep ofi_rxm from offering queues of the sizes that a program asks for. */
enum effect check_rxm_queues(const struct environment *environment, size_t tx_size, size_t rx_size,
			     struct findings *findings);
/*
 * For a @device that libfabric would not offer although every check passed: names the variables
 * of verbs, and with @rdm those of ofi_rxm. Returns EFFECT_FINE if none is set.
 */
enum effect suspect_variables(const struct environment *environment, const char *device, bool rdm,
			      struct findings *findings);

#endif
