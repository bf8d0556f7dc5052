/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Monotonic time. */
#ifndef RIG_CLOCK_H
#define RIG_CLOCK_H

#include <stdint.h>

int64_t rig_now_ns(void);
int64_t rig_now_ms(void);
void rig_sleep_ms(int ms);

#endif
