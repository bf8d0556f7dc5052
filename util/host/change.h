/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Changes to the host: what they are, making them, and taking them back. */
#ifndef HOST_CHANGE_H
#define HOST_CHANGE_H

#include "model/fix.h"
#include "observe/netlink.h"

/* One change to the host, as data: what it is called, whether it is in place, what it would do. */

/*
 * Each netdev's steering routes have a table of their own: the base plus its index. Those of
 * --steer lie a range higher, since deleting a rule with no "from" would else take one that has it.
 */
#define CHANGE_TABLE_BASE 479100
#define CHANGE_TABLE_RANGE 500000

enum change_kind {
	CHANGE_LINK_UP,	    /* @to is a link-local address that it had while down */
	CHANGE_SOFT_DEVICE, /* the device @name, of the driver @type */
	CHANGE_ADDRESS,	    /* @to with @prefix */
	CHANGE_SYSCTL,	    /* the IPv4 setting @name, from @before to @after */
	CHANGE_ROUTE,	    /* a host route to @to in @table, with the source @from if set */
	CHANGE_RULE,	    /* to @to, look up @table: by oif, else by iif lo and @from if set */
	CHANGE_LOCAL_RULE,  /* moves "lookup local" of @to's family behind those rules */
	CHANGE_NEIGHBOUR,   /* a permanent entry for @to, with the MAC @name */
};

struct change {
	enum change_kind kind;
	int link;
	char netdev[NAME_SIZE];
	char name[NAME_SIZE], type[NAME_SIZE];
	struct ip_addr to, from, gateway;
	int prefix;
	int64_t table;
	bool by_oif;
	bool rejects;	   /* the rule says "unreachable", and @table only marks it as ours */
	int before, after; /* for CHANGE_LINK_UP, @before counts the addresses that it had */
};

struct changes {
	LIST_OF(struct change) list;
	int64_t netns; /* the inode of the network namespace that they were made in, or 0 */
};

enum change_state {
	CHANGE_ABSENT,
	CHANGE_IN_PLACE,
	CHANGE_OVERTAKEN, /* someone else has changed the same thing since */
};

struct change change_on(enum change_kind kind, const struct link *link);
struct change change_link_up(const struct snapshot *snap, const struct link *link);

/* The equal shell command; with @undo, the one that takes the change back. */
struct fix *change_command(const struct change *change, bool undo);
/* That command as text, which the caller frees. */
char *change_line(const struct change *change, bool undo);
enum change_state change_state(const struct snapshot *snap, const struct change *change);
/* Edits the snapshot as the change would edit the host. Pointers into it do not survive this. */
void change_simulate(struct snapshot *snap, const struct change *change, bool undo);

bool change_is_steering_rule(const struct rule *rule);
bool change_is_local_rule(const struct rule *rule);

/* Making a change to the running host, and taking it back. */

/* These return 0 or -errno. Undoing gives -EBUSY for a soft device that is in use. */
int apply_change(const struct change *change);
int apply_undo(const struct snapshot *snap, const struct change *change);

/* Loads what the devices of @soft need. A module that is missing shows when it is used. */
void apply_modules(const struct driver *soft);

/*
 * A netdev that loses its last IPv4 address, or goes down, loses its routes and static neighbours
 * too. Those are someone else's, so they are saved before such an undo, and put back after it.
 */

struct dependents {
	int link;
	LIST_OF(void *) requests; /* each a struct nl_msg */
};

/* Returns 0 or -errno. Call dependents_restore() either way. */
int dependents_save(int link, struct dependents *dependents);
/* Puts back what is missing and can still exist, and frees @dependents. */
void dependents_restore(struct dependents *dependents);

#endif
