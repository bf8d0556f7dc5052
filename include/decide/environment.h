/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Faults in libfabric's settings. */
#ifndef RIG_ENVIRONMENT_CHECKS_H
#define RIG_ENVIRONMENT_CHECKS_H

#include "decide/loop.h"

#define RIG_PROJECT "loopnic"
#define RIG_LAYER "ofi_" RIG_PROJECT
#define RIG_TWO_PART_NAME "verbs;" RIG_LAYER
#define RIG_THREE_PART_NAME "verbs;ofi_rxm;" RIG_LAYER
#define RIG_RXD_NAME "verbs;ofi_rxd;" RIG_LAYER

/* What a value of FI_PROVIDER says of the layer. One that begins with ^ says nothing. */
struct rig_provider_list {
	bool mentions_layer; /* in any spelling, right or wrong */
	bool two_part, three_part, over_rxd;
	bool admits_others; /* a program could get a provider that is not the layer */
};

struct rig_provider_list rig_read_provider_list(const char *value);
/* The command that gives FI_PROVIDER this @value, in the place where it was set. */
struct rig_fix *rig_fix_provider_list(const struct rig_environment *environment, const char *value);
/* The command that takes the variable @name out of the place where it was set. */
struct rig_fix *rig_fix_variable(const struct rig_environment *environment, const char *name);
/* Whether a variable of verbs or ofi_rxm is set, and if so its @value. */
bool rig_find_variable(const struct rig_environment *environment, const char *name,
		       struct rig_text *value);

/* Whether the release @running can load a provider that was built against @built. */
bool rig_libfabric_serves(uint32_t running, uint32_t built);
/* @folder holds the release @built, and @library_path is LD_LIBRARY_PATH. Either may be NULL. */
void rig_report_old_libfabric(uint32_t running, uint32_t built, const char *folder,
			      const char *library_path, struct rig_findings *findings);

/* The faults that hold whatever the loop. */
enum rig_effect rig_check_environment(const struct rig *rig, struct rig_findings *findings);
/* The part of those that is about FI_PROVIDER. */
enum rig_effect rig_check_provider_list(const struct rig_environment *environment,
					struct rig_findings *findings);
/* The variables that keep verbs from offering @port. */
enum rig_effect rig_check_port_environment(const struct rig *rig, const struct rig_port *port,
					   struct rig_findings *findings);
/* The variables that keep ofi_rxm from offering queues of the sizes that a program asks for. */
enum rig_effect rig_check_rxm_queues(const struct rig_environment *environment, size_t tx_size,
				     size_t rx_size, struct rig_findings *findings);
/*
 * For a @device that libfabric would not offer although every check passed: names the variables
 * of verbs, and with @rdm those of ofi_rxm. Returns RIG_FINE if none is set.
 */
enum rig_effect rig_suspect_variables(const struct rig_environment *environment, const char *device,
				      bool rdm, struct rig_findings *findings);

#endif
