/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Where libloopnic-fi.so is, and making libfabric find it. */
#ifndef BASE_INSTALLATION_H
#define BASE_INSTALLATION_H

#include "rig/model/snapshot.h"

#define PROVIDER_NAME "verbs;ofi_loopnic"

void provider_observe(struct rig_host *host);
/* Adds the provider's folder to FI_PROVIDER_PATH, unless libfabric would find it as it is. */
void provider_make_findable(const struct rig_host *host);

#endif
