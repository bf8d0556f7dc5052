/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What each distribution calls a package, and how it is installed. */
#include "decide/checks.h"

#include <stdlib.h>
#include <string.h>

/* Ubuntu and Red Hat are like Debian and Fedora too, so the more special row comes first. */
static const struct distribution {
	const char *id;
	const char *install, *reinstall;
	const char *user_drivers;
	const char *soft_modules; /* with the kernel's release for %s */
	bool lacks_siw;
} distributions[] = {
	{ "ubuntu", "apt-get install %s", "apt-get install --reinstall %s", "ibverbs-providers",
	  "linux-modules-extra-%s" },
	{ "debian", "apt-get install %s", "apt-get install --reinstall %s", "ibverbs-providers",
	  "linux-image-%s", true },
	{ "fedora", "dnf install %s", "dnf install %s", "libibverbs", "kernel-modules-extra-%s" },
	{ "suse", "zypper install %s", "zypper install --force %s", "libibverbs",
	  "kernel-default" },
	{ "arch", "pacman -S %s", "pacman -S %s", "rdma-core", "linux" },
};

static const struct distribution *distribution_of(const struct rig_host *host)
{
	for (size_t i = 0; i < ARRAY_SIZE(distributions); i++)
		if (strstr(host->distribution, distributions[i].id))
			return &distributions[i];
	return NULL;
}

struct rig_fix *rig_fix_user_drivers(const struct rig_host *host)
{
	const struct distribution *system = distribution_of(host);

	return system ? rig_fix_sudo(system->reinstall, system->user_drivers) : NULL;
}

struct rig_fix *rig_fix_opensm(const struct rig_host *host)
{
	const struct distribution *system = distribution_of(host);

	return system && host->lacks_opensm ? rig_fix_sudo(system->install, "opensm") : NULL;
}

enum rig_effect rig_report_soft_module(const struct rig_host *host, const struct rig_driver *soft,
				       const char *ports, struct rig_findings *findings)
{
	const struct distribution *system = distribution_of(host);
	struct rig_text package;

	if (system && system->lacks_siw && soft->transport == RIG_IWARP)
		return rig_report(
			findings, RIG_MODULE_MISSING, rig_fix_up(ports, rig_soft_driver(RIG_ROCE)),
			"This distribution's kernels have no %s module. Use rxe.", soft->module);
	if (!system)
		return rig_report(findings, RIG_MODULE_MISSING, NULL,
				  "The kernel %s has no %s module. Install the package of your "
				  "distribution that has it.",
				  host->kernel, soft->module);

	package = rig_format(system->soft_modules, host->kernel);
	/* From Linux 7 on, Debian keeps the modules apart from the image. */
	if (!strcmp(system->id, "debian") && strtol(host->kernel, NULL, 10) >= 7)
		package = rig_format("linux-modules-%s", host->kernel);
	return rig_report(findings, RIG_MODULE_MISSING,
			  rig_fix_then(rig_fix_sudo(system->reinstall, package.text),
				       rig_fix_up(ports, soft)),
			  "The kernel %s has no %s module. The package %s has it, unless this "
			  "kernel was built without it.",
			  host->kernel, soft->module, package.text);
}
