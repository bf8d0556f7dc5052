/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A lock for code inside another's program, which may fork or cancel a thread at any time. */
#ifndef PLACE_LOCK_H
#define PLACE_LOCK_H

#include <pthread.h>

/*
 * Defines this file's lock, with take_lock() and release_lock(). Its holder cannot be cancelled,
 * which would hang every later call. A fork waits for it, and the child then runs @in_child, which
 * must release it.
 */
#define DEFINE_FORK_SAFE_LOCK(in_child)                                 \
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;        \
	static int holder_cancel_state;                                 \
	static void in_child(void);                                     \
	static void release_lock(void)                                  \
	{                                                               \
		int state = holder_cancel_state;                        \
		pthread_mutex_unlock(&lock);                            \
		pthread_setcancelstate(state, NULL);                    \
	}                                                               \
	static void wait_for_lock(void)                                 \
	{                                                               \
		int state;                                              \
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state); \
		pthread_mutex_lock(&lock);                              \
		holder_cancel_state = state;                            \
	}                                                               \
	static void prepare_for_forks(void)                             \
	{                                                               \
		pthread_atfork(wait_for_lock, release_lock, in_child);  \
	}                                                               \
	static void take_lock(void)                                     \
	{                                                               \
		static pthread_once_t once = PTHREAD_ONCE_INIT;         \
		pthread_once(&once, prepare_for_forks);                 \
		wait_for_lock();                                        \
	}

#endif
