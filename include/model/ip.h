/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* IP addresses of either family, as values. */
#ifndef MODEL_IP_H
#define MODEL_IP_H

#include <netinet/in.h>

#include "model/base.h"

struct ip_addr {
	int family; /* AF_UNSPEC where there is no address */
	uint8_t bytes[16];
};

union ip_sockaddr {
	struct sockaddr any;
	struct sockaddr_in in;
	struct sockaddr_in6 in6;
};

/* The kernel routes each of these between local ports in its own way. */
enum ip_family {
	FAMILY_IPV4 = 1 << 0,
	FAMILY_LINK_LOCAL = 1 << 1,
	FAMILY_IPV6 = 1 << 2,
	FAMILY_ANY = FAMILY_IPV4 | FAMILY_LINK_LOCAL | FAMILY_IPV6,
};

extern const struct setting_word family_words[];

size_t ip_size(const struct ip_addr *ip);
/* The prefix that holds this address alone; 0 where there is no address. */
int host_prefix(const struct ip_addr *ip);
enum ip_family ip_family(const struct ip_addr *ip);
const char *family_name(enum ip_family family);
bool ip_equal(const struct ip_addr *a, const struct ip_addr *b);
bool ip_within(const struct ip_addr *ip, const struct ip_addr *network, int prefix);
bool ip_is_any(const struct ip_addr *ip);
bool ip_is_loopback(const struct ip_addr *ip);

bool ip_is_multicast(const struct ip_addr *ip);
bool ip_parse(const char *text, struct ip_addr *ip);
struct text ip_text(const struct ip_addr *ip);

/* An IPv4-mapped address comes back as IPv4, and one of another family as none. */
struct ip_addr ip_from_sockaddr(const struct sockaddr *address);
/* @port is in network order. @scope is used for link-local addresses only. */
size_t ip_to_sockaddr(const struct ip_addr *ip, in_port_t port, int scope, union ip_sockaddr *out);
/* A GID holds an IPv4 address in its mapped form. */
struct ip_addr ip_from_gid(const uint8_t gid[16]);
void ip_to_gid(const struct ip_addr *ip, uint8_t gid[16]);

#endif
