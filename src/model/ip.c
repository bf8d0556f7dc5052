/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "model/ip.h"

#include <arpa/inet.h>
#include <string.h>

const struct setting_word family_words[] = {
	{ "auto", FAMILY_ANY },
	{ "ipv4", FAMILY_IPV4 },
	{ "ipv6", FAMILY_IPV6 },
	{ "link-local", FAMILY_LINK_LOCAL },
	{ 0 },
};

size_t ip_size(const struct ip_addr *ip)
{
	return ip->family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
}

int host_prefix(const struct ip_addr *ip)
{
	return ip->family ? 8 * (int)ip_size(ip) : 0;
}

enum ip_family ip_family(const struct ip_addr *ip)
{
	if (ip->family == AF_INET)
		return FAMILY_IPV4;
	return ip->bytes[0] == 0xfe && (ip->bytes[1] & 0xc0) == 0x80 ? FAMILY_LINK_LOCAL
								     : FAMILY_IPV6;
}

const char *family_name(enum ip_family family)
{
	switch (family) {
	case FAMILY_IPV4:
		return "IPv4";
	case FAMILY_LINK_LOCAL:
		return "link-local";
	case FAMILY_IPV6:
		return "global IPv6";
	default:
		return "usable";
	}
}

bool ip_equal(const struct ip_addr *a, const struct ip_addr *b)
{
	return a->family == b->family && !memcmp(a->bytes, b->bytes, ip_size(a));
}

bool ip_within(const struct ip_addr *ip, const struct ip_addr *network, int prefix)
{
	int whole = prefix / 8, rest = prefix % 8;

	if (!prefix)
		return true;
	if (ip->family != network->family || prefix < 0 || prefix > 8 * (int)ip_size(ip) ||
	    memcmp(ip->bytes, network->bytes, (size_t)whole) != 0)
		return false;
	return !rest || !((ip->bytes[whole] ^ network->bytes[whole]) >> (8 - rest));
}

bool ip_is_any(const struct ip_addr *ip)
{
	return ip->family && !memcmp(ip->bytes, &in6addr_any, ip_size(ip));
}

bool ip_is_loopback(const struct ip_addr *ip)
{
	if (ip->family == AF_INET)
		return ip->bytes[0] == IN_LOOPBACKNET;
	return ip->family == AF_INET6 && !memcmp(ip->bytes, &in6addr_loopback, sizeof(ip->bytes));
}

bool ip_is_multicast(const struct ip_addr *ip)
{
	return ip->family == AF_INET ? ip->bytes[0] >> 4 == 0xe : ip->bytes[0] == 0xff;
}

bool ip_parse(const char *text, struct ip_addr *ip)
{
	*ip = (struct ip_addr){ .family = strchr(text, ':') ? AF_INET6 : AF_INET };
	if (inet_pton(ip->family, text, ip->bytes) == 1)
		return true;
	*ip = (struct ip_addr){ 0 };
	return false;
}

struct text ip_text(const struct ip_addr *ip)
{
	struct text out = { "" };

	if (ip->family)
		inet_ntop(ip->family, ip->bytes, out.text, sizeof(out.text));
	return out;
}

struct ip_addr ip_from_sockaddr(const struct sockaddr *address)
{
	struct ip_addr ip = { 0 };
	union ip_sockaddr copy;

	/* Copied, since applications hand over addresses in buffers of any alignment. */
	memcpy(&copy, (const void *)address, sizeof(copy.any));
	if (copy.any.sa_family == AF_INET) {
		ip.family = AF_INET;
		memcpy(ip.bytes, &copy.in.sin_addr, sizeof(struct in_addr));
	} else if (copy.any.sa_family == AF_INET6) {
		memcpy(&copy, (const void *)address, sizeof(copy.in6));
		ip.family = IN6_IS_ADDR_V4MAPPED(&copy.in6.sin6_addr) ? AF_INET : AF_INET6;
		memcpy(ip.bytes, copy.in6.sin6_addr.s6_addr + sizeof(ip.bytes) - ip_size(&ip),
		       ip_size(&ip));
	}
	return ip;
}

size_t ip_to_sockaddr(const struct ip_addr *ip, in_port_t port, int scope, union ip_sockaddr *out)
{
	memset(out, 0, sizeof(*out));
	out->any.sa_family = (sa_family_t)ip->family;
	if (ip->family == AF_INET) {
		out->in.sin_port = port;
		memcpy(&out->in.sin_addr, ip->bytes, sizeof(struct in_addr));
		return sizeof(out->in);
	}
	out->in6.sin6_port = port;
	memcpy(&out->in6.sin6_addr, ip->bytes, sizeof(struct in6_addr));
	if (ip_family(ip) == FAMILY_LINK_LOCAL)
		out->in6.sin6_scope_id = (uint32_t)scope;
	return sizeof(out->in6);
}

struct ip_addr ip_from_gid(const uint8_t gid[16])
{
	union ip_sockaddr address = { .in6.sin6_family = AF_INET6 };

	memcpy(&address.in6.sin6_addr, gid, sizeof(address.in6.sin6_addr));
	return ip_from_sockaddr(&address.any);
}

void ip_to_gid(const struct ip_addr *ip, uint8_t gid[16])
{
	static const uint8_t mapped[16] = { [10] = 0xff, [11] = 0xff };

	memcpy(gid, mapped, sizeof(mapped));
	memcpy(gid + sizeof(mapped) - ip_size(ip), ip->bytes, ip_size(ip));
}
