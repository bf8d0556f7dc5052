/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Preloading the recorder into the command, and reading its notes. */
#ifndef EVIDENCE_RECORDER_H
#define EVIDENCE_RECORDER_H

#include "rig/model/note.h"

struct recorder;

/* Sets the environment for all children. Returns NULL, having said why. */
struct recorder *recorder_start(bool with_guide);
/* The next note, if one is ready. */
bool recorder_read(struct recorder *recorder, struct rig_note *note);
/* Frees the recorder, and returns whether every note has been read. */
bool recorder_finish(struct recorder *recorder);

#endif
