/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Where this copy's libraries are, and making libfabric use its provider. */
#ifndef BASE_INSTALLATION_H
#define BASE_INSTALLATION_H

#include "rig/model/snapshot.h"

#define PROVIDER_NAME "verbs;ofi_loopnic"
#define RECORDER_FILE "libloopnic-preload.so"
#define GUIDE_FILE "libloopnic-pin.so"

void provider_observe(struct rig_host *host);
/* Puts the provider's folder into FI_PROVIDER_PATH, unless libfabric would take this copy as it is.
 */
void provider_make_findable(const struct rig_host *host);
/* The path of RECORDER_FILE or GUIDE_FILE, which the caller frees, or NULL. */
char *installation_preloaded(const char *file);

#endif
