/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reporting a connection attempt that gets no answer, since the kernel retries for minutes.
 *
 * Usually the thread that reads the event queue keeps the time. It cannot on siw, where that read
 * blocks in the kernel's connect, or if it waits on the queue's descriptor. Only then does the
 * layer start a timer thread. That takes no signal, and ends before the program sees the answer.
 * The same thread looks for the listeners of RDM peers, which have no event queue.
 */
#include <poll.h>
#include <signal.h>
#include <time.h>

#include "loopnic.h"
#include "observe/observe.h"
#include "place/lock.h"

/* More than the 4.3 s after which rdma_cm repeats a lost request. */
#define PATIENCE_MS 6000
#define LOOK_AGAIN_MS 250

DEFINE_FORK_SAFE_LOCK(restart_in_child)

static struct loopnic_attempt *attempts;

static struct {
	pthread_t thread;
	pthread_cond_t wake;
	bool is_joinable, has_finished;
} timer;

__attribute__((constructor)) static void init_timer(void)
{
	pthread_condattr_t attr;

	pthread_condattr_init(&attr);
	pthread_condattr_setclock(&attr, CLOCK_MONOTONIC);
	pthread_cond_init(&timer.wake, &attr);
	pthread_condattr_destroy(&attr);
}

static void unlink_attempt(struct loopnic_attempt **link)
{
	if ((*link)->queue)
		(*link)->queue->attempts--;
	(*link)->look = NULL;
	*link = (*link)->next;
}

/* The attempts and the timer thread belong to the parent. */
static void restart_in_child(void)
{
	while (attempts)
		unlink_attempt(&attempts);
	timer.is_joinable = false;
	init_timer();
	release_lock();
}

static void give_up(struct loopnic_attempt **link)
{
	loopnic_report_no_answer(&(*link)->placement, true);
	unlink_attempt(link);
}

/* A program that is busy elsewhere may have an answer that it has not read. */
static bool is_known_to_wait(const struct loopnic_queue *queue)
{
	struct pollfd events = { .fd = queue->descriptor, .events = POLLIN };

	return queue->readers || (queue->is_awaited_outside && !poll(&events, 1, 0));
}

/* Returns the next deadline, or 0 if nothing is left to time. */
static int64_t expire_timed(void)
{
	int64_t next = 0, now = clock_now_ms();

	for (struct loopnic_attempt **link = &attempts; *link;) {
		struct loopnic_attempt *attempt = *link;

		if (attempt->look && attempt->deadline_ms <= now) {
			if (!attempt->look(attempt)) {
				unlink_attempt(link);
				continue;
			}
			attempt->deadline_ms = clock_now_ms() + LOOK_AGAIN_MS;
		} else if (attempt->is_timed && attempt->deadline_ms <= now) {
			attempt->is_timed = false;
			if (is_known_to_wait(attempt->queue)) {
				give_up(link);
				continue;
			}
		}
		if (attempt->is_timed && (!next || attempt->deadline_ms < next))
			next = attempt->deadline_ms;
		link = &attempt->next;
	}
	return next;
}

static void *run_timer(void *unused)
{
	pthread_mutex_lock(&lock);
	while (timer.is_joinable && pthread_equal(timer.thread, pthread_self())) {
		int64_t next = expire_timed();
		struct timespec until = { next / 1000, next % 1000 * 1000000 };

		timer.has_finished = !next;
		if (timer.has_finished)
			break;
		pthread_cond_timedwait(&timer.wake, &lock, &until);
	}
	pthread_mutex_unlock(&lock);
	return NULL;
}

static void start_timer(void)
{
	sigset_t all, before;

	if (timer.is_joinable && !timer.has_finished) {
		pthread_cond_broadcast(&timer.wake);
		return;
	}
	if (timer.is_joinable)
		pthread_join(timer.thread, NULL);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	timer.has_finished = false;
	timer.is_joinable = !pthread_create(&timer.thread, NULL, run_timer, NULL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void unlock_and_reap_timer(void)
{
	pthread_t thread = timer.thread;
	bool is_idle = timer.is_joinable;
	int state = holder_cancel_state;

	for (const struct loopnic_attempt *attempt = attempts; attempt; attempt = attempt->next)
		is_idle &= !attempt->is_timed;
	if (is_idle) {
		timer.is_joinable = false;
		pthread_cond_broadcast(&timer.wake);
	}
	pthread_mutex_unlock(&lock);
	if (is_idle)
		pthread_join(thread, NULL);
	pthread_setcancelstate(state, NULL);
}

static void start_clock(struct loopnic_attempt *attempt, bool needs_timer)
{
	attempt->deadline_ms = clock_now_ms() + PATIENCE_MS;
	attempt->is_timed = needs_timer;
	if (needs_timer)
		start_timer();
}

/* verbs sends the request from within a read of the queue, so the clock starts at a read. */
void loopnic_begin_attempt(struct loopnic_attempt *attempt)
{
	take_lock();
	attempt->deadline_ms = 0;
	attempt->is_timed = false;
	attempt->next = attempts;
	attempts = attempt;
	attempt->queue->attempts++;
	if (attempt->queue->readers)
		start_clock(attempt, true);
	release_lock();
}

void loopnic_keep_looking(struct loopnic_attempt *attempt,
			  bool (*look)(struct loopnic_attempt *attempt))
{
	take_lock();
	if (!attempt->look && look(attempt)) {
		attempt->look = look;
		attempt->deadline_ms = clock_now_ms() + LOOK_AGAIN_MS;
		attempt->is_timed = true;
		attempt->next = attempts;
		attempts = attempt;
		start_timer();
	}
	release_lock();
}

void loopnic_end_attempt(const struct loopnic_attempt *attempt)
{
	loopnic_note_answer(attempt->queue, attempt->endpoint, false);
}

int loopnic_begin_reading(struct loopnic_queue *queue)
{
	int64_t first = INT64_MAX, now;

	queue->readers++;
	if (!queue->attempts)
		return -1;

	take_lock();
	for (struct loopnic_attempt *attempt = attempts; attempt; attempt = attempt->next) {
		if (attempt->queue != queue)
			continue;
		if (!attempt->deadline_ms)
			start_clock(attempt,
				    attempt->placement.uses_host_tcp || queue->is_awaited_outside);
		if (attempt->deadline_ms < first)
			first = attempt->deadline_ms;
	}
	release_lock();
	now = clock_now_ms();
	if (first == INT64_MAX)
		return -1;
	return first > now ? (int)(first - now) : 0;
}

void loopnic_end_reading(struct loopnic_queue *queue, bool was_empty)
{
	queue->readers--;
	if (!was_empty || !queue->attempts)
		return;
	take_lock();
	for (struct loopnic_attempt **link = &attempts; *link;) {
		int64_t deadline = (*link)->deadline_ms;

		if ((*link)->queue == queue && deadline && deadline <= clock_now_ms())
			give_up(link);
		else
			link = &(*link)->next;
	}
	unlock_and_reap_timer();
}

void loopnic_note_answer(struct loopnic_queue *queue, const struct fid *endpoint, bool timed_out)
{
	take_lock();
	for (struct loopnic_attempt **link = &attempts; *link;) {
		if ((*link)->queue != queue || (endpoint && (*link)->endpoint != endpoint))
			link = &(*link)->next;
		else if (timed_out)
			give_up(link);
		else
			unlink_attempt(link);
	}
	unlock_and_reap_timer();
}

/* libfabric unloads the layer next, so the timer thread must have ended. */
void loopnic_forget_attempts(void)
{
	struct timespec until = { .tv_sec = time(NULL) + 2 };

	/* A signal handler that calls exit() may have interrupted the holder. */
	if (pthread_mutex_timedlock(&lock, &until))
		return;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &holder_cancel_state);
	while (attempts)
		unlink_attempt(&attempts);
	unlock_and_reap_timer();
}
