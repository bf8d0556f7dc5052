/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * libnl, loaded at the first decision. A process gets only one library of each name, so linking to
 * it would force the system's copy on a program that brings its own, as those of conda do. By the
 * first decision libibverbs has loaded the program's copy, and we use that.
 */
#include <dlfcn.h>
#include <stdio.h>

#include "pin.h"
#include "decide/environment.h"
#include "observe/netlink.h"

#define LIBNL "libnl-3.so.200"

/* Those that src/observe calls. The link fails if one is missing. */
/* clang-format off */
#define FUNCTIONS(X) \
	X(int, nl_cb_err, (struct nl_cb *a, enum nl_cb_kind b, nl_recvmsg_err_cb_t c, void *d), a, b, c, d) \
	X(void, nl_cb_put, (struct nl_cb *a), a) \
	X(int, nl_cb_set, (struct nl_cb *a, enum nl_cb_type b, enum nl_cb_kind c, nl_recvmsg_msg_cb_t d, void *e), \
	  a, b, c, d, e) \
	X(int, nl_connect, (struct nl_sock *a, int b), a, b) \
	X(int, nl_recvmsgs, (struct nl_sock *a, struct nl_cb *b), a, b) \
	X(int, nl_send_auto, (struct nl_sock *a, struct nl_msg *b), a, b) \
	X(struct nl_sock *, nl_socket_alloc, (void)) \
	X(void, nl_socket_disable_msg_peek, (struct nl_sock *a), a) \
	X(void, nl_socket_free, (struct nl_sock *a), a) \
	X(struct nl_cb *, nl_socket_get_cb, (const struct nl_sock *a), a) \
	X(int, nl_socket_get_fd, (const struct nl_sock *a), a) \
	X(int, nl_socket_set_msg_buf_size, (struct nl_sock *a, size_t b), a, b) \
	X(void *, nla_data, (const struct nlattr *a), a) \
	X(struct nlattr *, nla_find, (const struct nlattr *a, int b, int c), a, b, c) \
	X(uint8_t, nla_get_u8, (const struct nlattr *a), a) \
	X(uint16_t, nla_get_u16, (const struct nlattr *a), a) \
	X(uint32_t, nla_get_u32, (const struct nlattr *a), a) \
	X(int, nla_len, (const struct nlattr *a), a) \
	X(int, nla_memcpy, (void *a, const struct nlattr *b, int c), a, b, c) \
	X(struct nlattr *, nla_next, (const struct nlattr *a, int *b), a, b) \
	X(int, nla_ok, (const struct nlattr *a, int b), a, b) \
	X(int, nla_parse_nested, (struct nlattr **a, int b, struct nlattr *c, const struct nla_policy *d), a, b, c, d) \
	X(int, nla_put_string, (struct nl_msg *a, int b, const char *c), a, b, c) \
	X(int, nla_put_u32, (struct nl_msg *a, int b, uint32_t c), a, b, c) \
	X(int, nla_strcmp, (const struct nlattr *a, const char *b), a, b) \
	X(size_t, nla_strlcpy, (char *a, const struct nlattr *b, size_t c), a, b, c) \
	X(struct nl_msg *, nlmsg_alloc_simple, (int a, int b), a, b) \
	X(int, nlmsg_append, (struct nl_msg *a, void *b, size_t c, int d), a, b, c, d) \
	X(void *, nlmsg_data, (const struct nlmsghdr *a), a) \
	X(int, nlmsg_datalen, (const struct nlmsghdr *a), a) \
	X(struct nlattr *, nlmsg_find_attr, (struct nlmsghdr *a, int b, int c), a, b, c) \
	X(void, nlmsg_free, (struct nl_msg *a), a) \
	X(struct nlmsghdr *, nlmsg_hdr, (struct nl_msg *a), a) \
	X(int, nlmsg_parse, (struct nlmsghdr *a, int b, struct nlattr **c, int d, const struct nla_policy *e), \
	  a, b, c, d, e)
/* clang-format on */

#define FORWARD(type, name, parameters, ...)            \
	static _Atomic(__typeof__(name) *) real_##name; \
	type name parameters                            \
	{                                               \
		return real_##name(__VA_ARGS__);        \
	}

FUNCTIONS(FORWARD)

#define FIND(type, name, ...)                                    \
	real_##name = (__typeof__(name) *)dlsym(library, #name); \
	found = found && real_##name;

/*
 * Threads may do this at once, with the same result. It takes no lock, since the caller may be a
 * constructor, which holds the dynamic linker's.
 */
bool pin_load_libnl(void)
{
	static atomic_bool is_loaded;
	bool found = true;
	void *library;

	if (is_loaded)
		return true;
	library = dlopen(LIBNL, RTLD_LAZY);
	if (library) {
		FUNCTIONS(FIND)
	}
	if (library && found)
		is_loaded = true;
	else
		fprintf(stderr,
			LAYER_NAME ": cannot-pin: " LIBNL
				   " is missing or too old. Fix: install libnl 3.5 or later\n");
	return is_loaded;
}
