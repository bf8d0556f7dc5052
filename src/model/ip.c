/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "model/ip.h"

#include <arpa/inet.h>
#include <string.h>

const struct rig_word rig_family_words[] = {
	{ "auto", RIG_ANY_FAMILY },
	{ "ipv4", RIG_IPV4 },
	{ "ipv6", RIG_IPV6 },
	{ "link-local", RIG_LINK_LOCAL },
	{ 0 },
};

size_t rig_ip_size(const struct rig_ip *ip)
{
	return ip->family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
}

int rig_host_prefix(const struct rig_ip *ip)
{
	return ip->family ? 8 * (int)rig_ip_size(ip) : 0;
}

enum rig_family rig_ip_family(const struct rig_ip *ip)
{
	if (ip->family == AF_INET)
		return RIG_IPV4;
	return ip->bytes[0] == 0xfe && (ip->bytes[1] & 0xc0) == 0x80 ? RIG_LINK_LOCAL : RIG_IPV6;
}

const char *rig_family_name(enum rig_family family)
{
	switch (family) {
	case RIG_IPV4:
		return "IPv4";
	case RIG_LINK_LOCAL:
		return "link-local";
	case RIG_IPV6:
		return "global IPv6";
	default:
		return "usable";
	}
}

bool rig_ip_equal(const struct rig_ip *a, const struct rig_ip *b)
{
	return a->family == b->family && !memcmp(a->bytes, b->bytes, rig_ip_size(a));
}

bool rig_ip_within(const struct rig_ip *ip, const struct rig_ip *network, int prefix)
{
	int whole = prefix / 8, rest = prefix % 8;

	if (!prefix)
		return true;
	if (ip->family != network->family || prefix < 0 || prefix > 8 * (int)rig_ip_size(ip) ||
	    memcmp(ip->bytes, network->bytes, (size_t)whole) != 0)
		return false;
	return !rest || !((ip->bytes[whole] ^ network->bytes[whole]) >> (8 - rest));
}

bool rig_ip_is_any(const struct rig_ip *ip)
{
	return ip->family && !memcmp(ip->bytes, &in6addr_any, rig_ip_size(ip));
}

bool rig_ip_is_loopback(const struct rig_ip *ip)
{
	if (ip->family == AF_INET)
		return ip->bytes[0] == IN_LOOPBACKNET;
	return ip->family == AF_INET6 && !memcmp(ip->bytes, &in6addr_loopback, sizeof(ip->bytes));
}

bool rig_ip_is_multicast(const struct rig_ip *ip)
{
	return ip->family == AF_INET ? ip->bytes[0] >> 4 == 0xe : ip->bytes[0] == 0xff;
}

bool rig_ip_parse(const char *text, struct rig_ip *ip)
{
	*ip = (struct rig_ip){ .family = strchr(text, ':') ? AF_INET6 : AF_INET };
	if (inet_pton(ip->family, text, ip->bytes) == 1)
		return true;
	*ip = (struct rig_ip){ 0 };
	return false;
}

struct rig_text rig_ip_text(const struct rig_ip *ip)
{
	struct rig_text out = { "" };

	if (ip->family)
		inet_ntop(ip->family, ip->bytes, out.text, sizeof(out.text));
	return out;
}

struct rig_ip rig_ip_from_sockaddr(const struct sockaddr *address)
{
	struct rig_ip ip = { 0 };
	union rig_sockaddr copy;

	/* Copied, since applications hand over addresses in buffers of any alignment. */
	memcpy(&copy, (const void *)address, sizeof(copy.any));
	if (copy.any.sa_family == AF_INET) {
		ip.family = AF_INET;
		memcpy(ip.bytes, &copy.in.sin_addr, sizeof(struct in_addr));
	} else if (copy.any.sa_family == AF_INET6) {
		memcpy(&copy, (const void *)address, sizeof(copy.in6));
		ip.family = IN6_IS_ADDR_V4MAPPED(&copy.in6.sin6_addr) ? AF_INET : AF_INET6;
		memcpy(ip.bytes, copy.in6.sin6_addr.s6_addr + sizeof(ip.bytes) - rig_ip_size(&ip),
		       rig_ip_size(&ip));
	}
	return ip;
}

size_t rig_ip_to_sockaddr(const struct rig_ip *ip, in_port_t port, int scope,
			  union rig_sockaddr *out)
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
	if (rig_ip_family(ip) == RIG_LINK_LOCAL)
		out->in6.sin6_scope_id = (uint32_t)scope;
	return sizeof(out->in6);
}

struct rig_ip rig_ip_from_gid(const uint8_t gid[16])
{
	union rig_sockaddr address = { .in6.sin6_family = AF_INET6 };

	memcpy(&address.in6.sin6_addr, gid, sizeof(address.in6.sin6_addr));
	return rig_ip_from_sockaddr(&address.any);
}

void rig_ip_to_gid(const struct rig_ip *ip, uint8_t gid[16])
{
	static const uint8_t mapped[16] = { [10] = 0xff, [11] = 0xff };

	memcpy(gid, mapped, sizeof(mapped));
	memcpy(gid + sizeof(mapped) - rig_ip_size(ip), ip->bytes, rig_ip_size(ip));
}
