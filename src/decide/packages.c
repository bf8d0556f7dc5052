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

static const struct distribution *distribution_of(const struct host *host)
{
	for (size_t i = 0; i < ARRAY_SIZE(distributions); i++)
		if (strstr(host->distribution, distributions[i].id))
			return &distributions[i];
	return NULL;
}

struct fix *fix_user_drivers(const struct host *host)
{
	const struct distribution *system = distribution_of(host);

	return system ? fix_sudo(system->reinstall, system->user_drivers) : NULL;
}

struct fix *fix_opensm(const struct host *host)
{
	const struct distribution *system = distribution_of(host);

	return system && host->lacks_opensm ? fix_sudo(system->install, "opensm") : NULL;
}

enum effect report_soft_module(const struct host *host, const struct driver *soft,
			       const char *ports, struct findings *findings)
{
	const struct distribution *system = distribution_of(host);
	struct text package;

	if (system && system->lacks_siw && soft->transport == TRANSPORT_IWARP)
		return add_finding(findings, FINDING_MODULE_MISSING,
				   fix_up(ports, soft_driver_for(TRANSPORT_ROCE)),
				   "This distribution's kernels have no %s module. Use rxe.",
				   soft->module);
	if (!system)
		return add_finding(findings, FINDING_MODULE_MISSING, NULL,
				   "The kernel %s has no %s module. Install the package of your "
				   "distribution that has it.",
				   host->kernel, soft->module);

	package = text_format(system->soft_modules, host->kernel);
	/* From Linux 7 on, Debian keeps the modules apart from the image. */
	if (!strcmp(system->id, "debian") && strtol(host->kernel, NULL, 10) >= 7)
		package = text_format("linux-modules-%s", host->kernel);
	return add_finding(findings, FINDING_MODULE_MISSING,
			   fix_then(fix_sudo(system->reinstall, package.text), fix_up(ports, soft)),
			   "The kernel %s has no %s module. The package %s has it, unless this "
			   "kernel was built without it.",
			   host->kernel, soft->module, package.text);
}
