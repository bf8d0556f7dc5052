/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* IP addresses of either family, as values. */
#ifndef RIG_IP_H
#define RIG_IP_H

#include <netinet/in.h>

#include "model/base.h"

struct rig_ip {
	int family; /* AF_UNSPEC where there is no address */
	uint8_t bytes[16];
};

union rig_sockaddr {
	struct sockaddr any;
	struct sockaddr_in in;
	struct sockaddr_in6 in6;
};

/* The kernel routes each of these between local ports in its own way. */
enum rig_family {
	RIG_IPV4 = 1 << 0,
	RIG_LINK_LOCAL = 1 << 1,
	RIG_IPV6 = 1 << 2,
	RIG_ANY_FAMILY = RIG_IPV4 | RIG_LINK_LOCAL | RIG_IPV6,
};

extern const struct rig_word rig_family_words[];

size_t rig_ip_size(const struct rig_ip *ip);
/* The prefix that holds this address alone; 0 where there is no address. */
int rig_host_prefix(const struct rig_ip *ip);
enum rig_family rig_ip_family(const struct rig_ip *ip);
const char *rig_family_name(enum rig_family family);
bool rig_ip_equal(const struct rig_ip *a, const struct rig_ip *b);
bool rig_ip_within(const struct rig_ip *ip, const struct rig_ip *network, int prefix);
bool rig_ip_is_any(const struct rig_ip *ip);
bool rig_ip_is_loopback(const struct rig_ip *ip);

bool rig_ip_is_multicast(const struct rig_ip *ip);
bool rig_ip_parse(const char *text, struct rig_ip *ip);
struct rig_text rig_ip_text(const struct rig_ip *ip);

/* An IPv4-mapped address comes back as IPv4, and one of another family as none. */
struct rig_ip rig_ip_from_sockaddr(const struct sockaddr *address);
/* @port is in network order. @scope is used for link-local addresses only. */
size_t rig_ip_to_sockaddr(const struct rig_ip *ip, in_port_t port, int scope,
			  union rig_sockaddr *out);
/* A GID holds an IPv4 address in its mapped form. */
struct rig_ip rig_ip_from_gid(const uint8_t gid[16]);
void rig_ip_to_gid(const struct rig_ip *ip, uint8_t gid[16]);

#endif
