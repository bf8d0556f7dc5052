/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* For a test that runs unattended: it answers in time, and its answer is all that it prints. */
#ifndef QUALIFY_WATCH_H
#define QUALIFY_WATCH_H

#include <stdatomic.h>
#include <stdbool.h>

/*
 * Sets @stop shortly before @seconds have passed. If the process is still there after @seconds,
 * another thread calls @answer, and ends the process with the status that @answer returns.
 */
void watch_deadline(double seconds, atomic_bool *stop, int (*answer)(void));
/* Whether the deadline has set @stop. */
bool watch_has_timed_out(void);

/*
 * Holds back standard error, which the libraries write to as well. At exit(), the text is printed
 * for a usage error, and is otherwise passed to @at_exit as one line.
 */
void watch_hold_messages(void (*at_exit)(const char *messages));

#endif
