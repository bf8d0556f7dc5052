/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Evidence made of data: what the sources would say, put through the tracker into a ledger. */
#ifndef UNIT_EVIDENCE_H
#define UNIT_EVIDENCE_H

#include "unit.h"
#include "proof/judge.h"
#include "proof/tracker.h"

enum { OWN = 100, FOREIGN = 200 };
enum way { RECORDED, POLLED, POLLED_WITHOUT_ADDRESSES };

/* Each packet carries so many bytes. */
#define PACKET_BYTES 1000

extern struct ledger ledger;
extern struct tracker tracker;
extern struct question question;

/* "infiniband" is a driver too. The recorder is on, and nobody has made a protection domain. */
void begin_evidence(const char *driver, int ports);
/* The same, with a driver for each port. */
void begin_mixed_evidence(const char *const *drivers, int ports);
void free_evidence(void);
struct port_ledger *entry_at(int port);
struct record record_at(enum record_kind kind, int port);
void poll_once(struct resources *resources);

/* A whole connection, of which @from's end sends @packets. The counters follow. */
void add_connection(enum way way, int pid, int from, int to, uint32_t packets);
/* A recorded QP that is connected to itself, for @count reads or writes of @bytes each. */
void add_own_qp(int port, bool only_reads, uint32_t count, uint32_t bytes);
/* With @from and @to the same, the packets stay inside the device. */
void count_packets(int from, int to, uint64_t packets, bool is_rdma);
/* The last reading of the port's counter in that role, or a scratch value if it has none. */
int64_t *last_reading(int port, enum counter_role role);

/* Closes the ledger, the first time. */
struct verdict judge_evidence(void);
#define EXPECT(word)                                                                \
	ck_assert_msg(!strcmp(verdict_name(judge_evidence().kind), word), "%s: %s", \
		      verdict_name(judge_evidence().kind), judge_evidence().reason.text)
#define EXPECT_UNPROVEN(why)                                             \
	ck_assert_msg(judge_evidence().kind == VERDICT_UNPROVEN &&       \
			      strstr(judge_evidence().reason.text, why), \
		      "%s", judge_evidence().reason.text)

#endif
