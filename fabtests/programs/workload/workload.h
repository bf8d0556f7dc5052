/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Connections whose two ends are both in this process, of a known size, length and course. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <infiniband/verbs.h>
#include <netinet/in.h>
#include <stdbool.h>

struct step {
	struct sockaddr_storage from, to;
	size_t bytes; /* in one message; 0 for none */
	int hold_ms, count;
	bool is_hidden;	 /* it connects by a way that no preloaded library can see */
	bool closes;	 /* else the last connection is left as it is */
	char **commands; /* for a shell, each before a further message; ends with NULL */
};

/* One side's resources. */
struct side {
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
};

#define MUST(condition) ((condition) ? (void)0 : die(#condition))
_Noreturn void die(const char *what);

void side_open(struct side *side, struct ibv_context *context, size_t bytes);
void side_close(struct side *side);
struct ibv_qp_init_attr side_qp_attr(const struct side *side, enum ibv_qp_type type);
void side_post_receive(const struct side *side, struct ibv_qp *qp);
bool await_completion(const struct side *side, int limit_ms);
/* Sends the step's message, with what @request has for UD, waits for it at both sides, and holds.
 * An unreliable message may never arrive, which is no failure. */
void exchange(const struct step *step, const struct side sides[2], struct ibv_qp *from,
	      struct ibv_send_wr request);

void run_cm(const struct step *step);
void run_rc(const struct step *step);
void run_uc(const struct step *step);
void run_own_reads(const struct step *step);
void run_own_writes(const struct step *step);
void run_multicast(const struct step *step);
void run_ud(const struct step *step);
void run_udp(const struct step *step);
__attribute__((visibility("default"))) int workload_main(int argc, char **argv);

#endif
