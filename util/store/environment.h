/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* libfabric's settings, as a part of a snapshot. */
#ifndef STORE_ENVIRONMENT_H
#define STORE_ENVIRONMENT_H

#include "store/fields.h"

extern const struct field environment_fields[];

#endif
