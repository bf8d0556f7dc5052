/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The suites, and rigs made of data for them. */
#ifndef UNIT_H
#define UNIT_H

#include <check.h>
#include <stdlib.h>
#include <string.h>

#include "decide/choice.h"

#define ADDRESS_A "192.168.1.100"
#define ADDRESS_B "192.168.1.200"

/* Property tests repeat with these seeds, so a failure's number reproduces it. */
#define SEEDS 2000

/* Heads a block that adds a file's tests to @tests. CK_RUN_CASE=name runs them alone. */
#define UNIT_GROUP(name)                                               \
	static void add_##name##_tests(TCase *tests);                  \
	__attribute__((constructor)) static void register_##name(void) \
	{                                                              \
		add_##name##_tests(unit_group(#name));                 \
	}                                                              \
	static void add_##name##_tests(TCase *tests)
TCase *unit_group(const char *name);

/* Each test has this to itself. It begins as a healthy host with no port. */
extern struct snapshot snap;
extern struct findings findings;
void snapshot_setup(void);
void snapshot_teardown(void);

/* Port n of the test has the netdev ethN, whose index is LINK(n), and fe80::N+1. */
#define LINK(n) ((n) + 2)
void add_ports(const char *driver, int count);
void add_port(const char *device, const char *driver);
struct link *add_link(const char *name, const char *kind, int parent);
struct link *link_at(int index);
struct port *port_at(int n);
void add_address(int link, const char *ip, int prefix);
void add_default_route(int link);
void record_loop(const char *a, const char *b);
/* ADDRESS_A and ADDRESS_B on the first two ports, with accept_local. */
void add_prepared_ipv4(void);
struct ip_addr ip_of(const char *text);
const char *finding_names(void);
/* It lasts until the next call. */
const char *fix_of(const struct finding *finding);
/* advice.c: the finding's fix leads to no command that could have led to doctor. */
void assert_leads_onward(const struct finding *finding);

void random_seed(int seed);
unsigned int random_below(unsigned int bound);
bool one_in(unsigned int chances);
/* Up to six ports, with addresses, settings and faults of all kinds. */
void add_random_ports(void);

#endif
