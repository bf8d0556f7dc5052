/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "rig/decide/environment.h"

#include <string.h>

enum rig_effect rig_check_environment(const struct rig *rig, struct rig_findings *findings)
{
	const char *provider = rig->environment.provider;

	if (*provider == '^' || !strcasestr(provider, "ofi_loopnic") || !strchr(provider, ','))
		return RIG_FINE;
	return rig_report_as(
		findings, RIG_FAILS, RIG_BAD_SETTING, "export FI_PROVIDER='verbs;ofi_loopnic'",
		"FI_PROVIDER is \"%s\", so a program may take another provider.", provider);
}
