/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each of these checks one of libfabric's promises, from one node to another or to itself. */
#ifndef FT_PROMISES_H
#define FT_PROMISES_H

#include "../nodes.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* A size for each of rxm's protocols. */
enum { INJECTED = 48, EAGER = 4096, SEGMENTED = 20000, RENDEZVOUS = 140000 };

/* main.c */
/* Fills @buffer as no other has been, and returns what received() needs to know of that. */
uint64_t fill(uint8_t *buffer, size_t length);
/* Checks the bytes, and counts them as payload that went into @node's port. */
int received(const struct ft_node *node, const uint8_t *buffer, size_t length, uint64_t seed);
bool is_iwarp(const struct ft_node *node);

/* messages.c */
int one_message(struct ft_node *from, struct ft_node *to);
int every_send(struct ft_node *from, struct ft_node *to);
int message_order(struct ft_node *from, struct ft_node *to);
int tag_matching(struct ft_node *from, struct ft_node *to);
int directed_receives(struct ft_node *from, struct ft_node *to);
int peek_and_claim(struct ft_node *from, struct ft_node *to);
int cancel(struct ft_node *from, struct ft_node *to);

/* memory.c */
int every_rma(struct ft_node *from, struct ft_node *to);
int every_atomic(struct ft_node *from, struct ft_node *to);

/* waits.c */
int retrying_alone(struct ft_node *from, struct ft_node *to);
int counters(struct ft_node *from, struct ft_node *to);
int blocking_waits(struct ft_node *from, struct ft_node *to);
int threads(struct ft_node *from, struct ft_node *to);
/* This holds with SAME_PORT=cross alone. */
int retrying_beside(struct ft_node *from, struct ft_node *to);

/* addresses.c */
int lookup(struct ft_node *from, struct ft_node *to);
int removal(struct ft_node *from, struct ft_node *to);
/* These hold with SAME_PORT=cross alone. @from and @to are on different sides. */
int withheld_capabilities(struct ft_node *from, struct ft_node *to);
int one_number_for_both_sides(struct ft_node *from, struct ft_node *to);

/* closing.c, with SAME_PORT=cross alone */
int sending_beside_disabled(struct ft_node *from, struct ft_node *to);
int closing_beside_disabled(struct ft_node *from, struct ft_node *to);
/* Leaves @to a message that only its close can read. */
int leaving_unread(struct ft_node *from, struct ft_node *to);

#endif
