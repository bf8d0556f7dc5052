/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A snapshot as a JSON document. */
#ifndef STORE_SNAPSHOT_FILE_H
#define STORE_SNAPSHOT_FILE_H

#include <jansson.h>

#include "rig/model/snapshot.h"

#define SNAPSHOT_MAX_SIZE ((size_t)16 << 20)

/* All members but "format". */
json_t *snapshot_write(const struct rig *rig);
/* These return false and set @error, leaving @rig empty. The path "-" is standard input. */
bool snapshot_read(const json_t *document, struct rig *rig, struct rig_text *error);
bool snapshot_parse(const char *text, size_t length, struct rig *rig, struct rig_text *error);
bool snapshot_load(const char *path, struct rig *rig, struct rig_text *error);

#endif
