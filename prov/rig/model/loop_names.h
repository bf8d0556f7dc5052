/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A loop by the names of its ports: "A,B", and the record of such lines. */
#ifndef RIG_LOOP_NAMES_H
#define RIG_LOOP_NAMES_H

#include "rig/model/snapshot.h"

#define RIG_RECORD_PATH "/run/loopnic/loops"
#define RIG_RECORD_VERSION_LINE "loopnic-loops 1"
#define RIG_RECORD_MAX_SIZE (RIG_MAX_PORTS * RIG_PORT_NAME_SIZE + 64)

enum rig_side { RIG_NO_SIDE = -1, RIG_SIDE_A, RIG_SIDE_B };

/* "A,B", with any spaces round the items. */
bool rig_parse_ports(const char *text, size_t length, struct rig_loop_names *names);
/* Fills rig->recorded from the text of the record. Returns 0, -EINVAL or -ENOMEM. */
int rig_parse_record(const char *text, size_t length, struct rig *rig);

/* "rxe0,rxe1", as one shell word */
struct rig_text rig_ports_argument(const struct rig_port *a, const struct rig_port *b);
struct rig_text rig_names_argument(const struct rig_loop_names *names);

#endif
