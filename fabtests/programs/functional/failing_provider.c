/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Linked into a second build of the provider with ld's --wrap, to make one allocation fail. */
#include <errno.h>
#include <netlink/msg.h>
#include <rdma/fabric.h>
#include <stdbool.h>
#include <string.h>

#include "place/place.h"

__attribute__((visibility("default"))) long loopnic_allocations_until_failure;
__attribute__((visibility("default"))) bool failing_was_in_search;

__attribute__((visibility("default"))) void failing_drop_snapshot(void);

void failing_drop_snapshot(void)
{
	forget_snapshot();
	failing_was_in_search = false;
}

static bool fails(void)
{
	if (!loopnic_allocations_until_failure || --loopnic_allocations_until_failure)
		return false;
	errno = ENOMEM;
	return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): ld chooses these names */
#define WRAP(name, parameters, arguments)                        \
	void *__real_##name parameters;                          \
	void *__wrap_##name parameters;                          \
	void *__wrap_##name parameters                           \
	{                                                        \
		return fails() ? NULL : __real_##name arguments; \
	}

/* clang-format off */
WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(reallocarray, (void *items, size_t count, size_t size), (items, count, size))
WRAP(strdup, (const char *text), (text))
WRAP(nl_socket_alloc, (void), ())
WRAP(nlmsg_alloc_simple, (int type, int flags), (type, flags))
/* clang-format on */

/* The search for a peer's listener only gives a line, so an insertion goes on without it. */
void __real_loopnic_begin_search(void *search);
void __wrap_loopnic_begin_search(void *search);

void __wrap_loopnic_begin_search(void *search)
{
	long before = loopnic_allocations_until_failure;

	__real_loopnic_begin_search(search);
	failing_was_in_search |= before && !loopnic_allocations_until_failure;
}

/* The provider finds fi_dupinfo at run time. */
static __typeof__(fi_dupinfo) *real_dupinfo;

static struct fi_info *failing_dupinfo(const struct fi_info *info)
{
	return fails() ? NULL : real_dupinfo(info);
}

void *__real_dlsym(void *library, const char *name);
void *__wrap_dlsym(void *library, const char *name);

void *__wrap_dlsym(void *library, const char *name)
{
	if (strcmp(name, "fi_dupinfo") != 0)
		return __real_dlsym(library, name);
	real_dupinfo = __real_dlsym(library, name);
	return (void *)failing_dupinfo;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
