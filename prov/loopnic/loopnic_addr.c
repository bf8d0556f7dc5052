/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The ways in which an application names an address or a device. */
#include <limits.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "loopnic.h"

unsigned int loopnic_format_families(uint32_t format)
{
	switch (format) {
	case FI_FORMAT_UNSPEC:
	case FI_SOCKADDR:
		return FAMILY_ANY;
	case FI_SOCKADDR_IN:
		return FAMILY_IPV4;
	case FI_SOCKADDR_IN6:
		return FAMILY_LINK_LOCAL | FAMILY_IPV6;
	default:
		return 0;
	}
}

bool loopnic_read_sockaddr(const void *address, size_t length, bool is_source,
			   struct loopnic_addr *out)
{
	union ip_sockaddr copy;
	struct ip_addr ip;

	*out = (struct loopnic_addr){ 0 };
	if (!address)
		return true;
	if (length < sizeof(copy.in))
		return false;
	memcpy(&copy, address, sizeof(copy.in));
	if (copy.any.sa_family == AF_INET6 && length >= sizeof(copy.in6)) {
		memcpy(&copy, address, sizeof(copy.in6));
		out->named.scope = (int)copy.in6.sin6_scope_id;
	} else if (copy.any.sa_family != AF_INET) {
		return false;
	}

	out->port = copy.in.sin_port;
	ip = ip_from_sockaddr(&copy.any);
	/* As a destination, the any-address is what a wildcard listener published. */
	if (ip_is_any(&ip))
		out->named.localhost = !is_source;
	else if (ip_is_loopback(&ip))
		out->named.localhost = true;
	else
		out->named.ip = ip;
	return true;
}

struct loopnic_addr loopnic_read_ud_name(const void *name)
{
	struct loopnic_ud_name copy;

	memcpy(&copy, name, sizeof(copy));
	return (struct loopnic_addr){ { ip_from_gid(copy.gid) }, .qp = copy.qp };
}

int loopnic_get_name(struct fid *fid, struct loopnic_addr *name)
{
	union ip_sockaddr bound;
	size_t length = sizeof(bound);
	int ret = fi_getname(fid, &bound, &length);

	return ret || loopnic_read_sockaddr(&bound, length, true, name) ? ret : -FI_EINVAL;
}

bool loopnic_replace_address(void **address, size_t *length, const struct ip_addr *ip,
			     in_port_t port, int scope)
{
	free(*address);
	*address = ip ? malloc(sizeof(union ip_sockaddr)) : NULL;
	*length = *address ? ip_to_sockaddr(ip, port, scope, *address) : 0;
	return *address || !ip;
}

/* By name, since the host's name may resolve to its uplink, or not at all. */
static bool is_this_host(const char *node)
{
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, sizeof(host) - 1);
	if (!strcasecmp(node, "localhost") || !strcasecmp(node, host))
		return true;
	host[strcspn(host, ".")] = '\0';
	return !strcasecmp(node, host);
}

bool loopnic_resolve(const char *node, const char *service, uint64_t flags, uint32_t format,
		     bool is_source, struct loopnic_addr *out)
{
	struct addrinfo wanted = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_PASSIVE }, *answers;
	bool numeric = flags & FI_NUMERICHOST;
	struct loopnic_addr found;
	int ret;

	if (node && !numeric && is_this_host(node)) {
		out->named = (struct named_addr){ .localhost = true };
		node = NULL;
	}
	if (!node && !service)
		return true;

	if (numeric)
		wanted.ai_flags |= AI_NUMERICHOST;
	/* One family for a service alone, which spares the C library sorting two answers. */
	if (!node || format == FI_SOCKADDR_IN)
		wanted.ai_family = AF_INET;
	else if (format == FI_SOCKADDR_IN6)
		wanted.ai_family = AF_INET6;
	ret = getaddrinfo(node, service, &wanted, &answers);
	if (ret) {
		FI_WARN(&loopnic_prov, FI_LOG_CORE, "cannot resolve %s, service %s: %s\n",
			node ? node : "(none)", service ? service : "(none)", gai_strerror(ret));
		return false;
	}
	loopnic_read_sockaddr(answers->ai_addr, answers->ai_addrlen, is_source, &found);
	freeaddrinfo(answers);

	if (node)
		out->named = found.named;
	if (service)
		out->port = found.port;
	return true;
}

bool loopnic_ends_with(const char *name, const char *suffix)
{
	size_t length = strlen(name), tail = strlen(suffix);

	return length > tail && !strcmp(name + length - tail, suffix);
}

void loopnic_cut_suffix(char *name, const char *suffix)
{
	if (loopnic_ends_with(name, suffix))
		name[strlen(name) - strlen(suffix)] = '\0';
}

struct text loopnic_device_of(const char *domain_name)
{
	struct text device;

	text_set(device.text, domain_name);
	loopnic_cut_suffix(device.text, "-xrc");
	loopnic_cut_suffix(device.text, LOOPNIC_DGRAM_SUFFIX);
	return device;
}
