/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Polling RDMA netlink: for connections that the recorder cannot see, and for who made which
 * domain. */
#ifndef EVIDENCE_POLLER_H
#define EVIDENCE_POLLER_H

#include "rig/decide/tracker.h"

struct poller;

/* With @counts_domains, it marks each device now and at its finish. */
struct poller *poller_start(struct rig_tracker *tracker, bool counts_domains);
/* The recorder tells of this thread's domains. */
void poller_note_thread(struct poller *poller, int thread);
/* The two halves of a look. */
void poller_dump(struct poller *poller);
void poller_apply(struct poller *poller);
/* Whether a process of the command has, or may have, a domain that was not recorded. */
bool poller_sees_unrecorded(const struct poller *poller);
void poller_finish(struct poller *poller);

#endif
