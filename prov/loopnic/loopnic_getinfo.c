/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* fi_getinfo: pins the request to one port, and puts it to the provider below. */
#include "config.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cross/cross.h"
#include "observe/observe.h"

/* What verbs calls the domain of a wildcard listener. */
#define ANY_DOMAIN "verbs_any_domain"
#define HEALTHY_FOR_MS 1000

struct query {
	uint32_t version;
	const char *node, *service;
	uint64_t flags;
	const struct fi_info *hints;
	struct loopnic_naming naming;
	struct loopnic_addr source, destination;
	struct text device;
	const char *fabric; /* its name in the hints, or "" */
	bool listens;	    /* FI_SOURCE with a service */
};

static bool read_addresses(struct query *query)
{
	const char *node = query->node, *service = query->service;
	static const struct fi_info no_hints;
	const struct fi_info *hints = query->hints ? query->hints : &no_hints;
	/* As fi_getinfo(3) says, a node or a service replaces one address of the hints. */
	bool has_arguments = node || service;
	const void *source = has_arguments && (query->flags & FI_SOURCE) ? NULL : hints->src_addr;
	const void *destination =
		has_arguments && !(query->flags & FI_SOURCE) ? NULL : hints->dest_addr;
	/* As in verbs, a service that comes with no node belongs to the source. */
	bool is_source = (query->flags & FI_SOURCE) || !node;

	if (!loopnic_format_families(hints->addr_format) ||
	    !loopnic_read_sockaddr(source, hints->src_addrlen, true, &query->source) ||
	    !loopnic_read_sockaddr(destination, hints->dest_addrlen, false, &query->destination)) {
		FI_WARN(&loopnic_prov, FI_LOG_CORE,
			"only IP addresses are supported, not FI_SOCKADDR_IB or other formats: "
			"the path checks rest on the kernel's IP routes\n");
		return false;
	}
	query->listens = (query->flags & FI_SOURCE) && service;

	return loopnic_resolve(node, service, query->flags, hints->addr_format, is_source,
			       is_source ? &query->source : &query->destination);
}

static bool replace_text(char **text, const char *value)
{
	char *copy = strdup(value);

	if (!copy)
		return false;
	free(*text);
	*text = copy;
	return true;
}

#define TAKE_IF_MISSING(hints, blank, part)            \
	do {                                           \
		if (!(hints)->part) {                  \
			(hints)->part = (blank)->part; \
			(blank)->part = NULL;          \
		}                                      \
	} while (0)

/* A copy of the hints that has every part, and restricts nothing more. */
static struct fi_info *copy_hints(uint32_t version, const struct fi_info *original)
{
	struct fi_info *hints = loopnic_abi()->dupinfo(original), *blank;

	if (hints && !original) {
		hints->mode = hints->domain_attr->mode = ~0ULL;
		/* Before API 1.5 this is a choice of one mode, where 0 takes any. */
		if (FI_VERSION_GE(version, FI_VERSION(1, 5)))
			hints->domain_attr->mr_mode = ~LOOPNIC_MR_LEGACY_MODES;
	}
	if (!hints || (hints->ep_attr && hints->fabric_attr && hints->domain_attr &&
		       hints->tx_attr && hints->rx_attr))
		return hints;

	blank = copy_hints(version, NULL);
	if (!blank) {
		loopnic_abi()->freeinfo(hints);
		return NULL;
	}
	TAKE_IF_MISSING(hints, blank, ep_attr);
	TAKE_IF_MISSING(hints, blank, fabric_attr);
	TAKE_IF_MISSING(hints, blank, domain_attr);
	TAKE_IF_MISSING(hints, blank, tx_attr);
	TAKE_IF_MISSING(hints, blank, rx_attr);
	loopnic_abi()->freeinfo(blank);
	return hints;
}

/* A signal ends verbs' wait for the peer's address, which would look like a peer that is silent. */
static int getinfo_despite_signals(uint32_t version, const char *service, uint64_t flags,
				   struct fi_info *hints, struct fi_info **info)
{
	for (int tries = 20; tries; tries--) {
		int ret;

		errno = 0;
		ret = loopnic_abi()->getinfo(version, NULL, service, flags, hints, info);
		if (ret != -FI_ENODATA || errno != EINTR)
			return ret;
	}
	return -FI_EINTR;
}

/* Returns the hints for the provider below, or NULL if memory ran out. */
static struct fi_info *hints_for(const struct query *query, enum fi_ep_type type, uint64_t *flags)
{
	const struct loopnic_below *below = type == FI_EP_RDM ? query->naming.rdm : &loopnic_verbs;
	struct fi_info *hints = copy_hints(query->version, query->hints);

	if (!hints || !replace_text(&hints->fabric_attr->prov_name, below->name)) {
		loopnic_abi()->freeinfo(hints);
		return NULL;
	}
	hints->ep_attr->type = type;
	hints->fabric_attr->prov_version = 0;
	if (hints->fabric_attr->name)
		loopnic_cut_suffix(hints->fabric_attr->name, below->suffix);
	*flags |= type == FI_EP_RDM ? LOOPNIC_GETINFO_INTERNAL : LOOPNIC_GETINFO_CORE_ONLY;
	return hints;
}

static int ask_below(const struct query *query, enum fi_ep_type type,
		     const struct loopnic_placement *placement, bool with_destination,
		     struct fi_info **info)
{
	uint64_t flags = query->flags & ~(FI_SOURCE | FI_NUMERICHOST);
	struct fi_info *hints = hints_for(query, type, &flags);
	struct text service = { "" };
	int ret = -FI_ENOMEM;

	if (!hints)
		return ret;
	if (placement->wildcard)
		service = text_format("%u", ntohs(query->source.port));
	hints->addr_format = placement->source.family == AF_INET ? FI_SOCKADDR_IN : FI_SOCKADDR_IN6;

	/* A link-local destination carries the sender's scope, whatever its owner published. */
	if (loopnic_replace_address(&hints->src_addr, &hints->src_addrlen,
				    placement->wildcard ? NULL : &placement->source,
				    query->source.port, placement->link) &&
	    loopnic_replace_address(&hints->dest_addr, &hints->dest_addrlen,
				    with_destination ? &placement->destination : NULL,
				    query->destination.port, placement->link))
		ret = getinfo_despite_signals(
			query->version, placement->wildcard ? service.text : NULL,
			placement->wildcard ? flags | FI_SOURCE : flags, hints, info);
	loopnic_abi()->freeinfo(hints);
	return ret;
}

/* verbs matches device names by prefix, so that rxe1 brings rxe10 along. */
static void keep_device(const char *device, struct fi_info **list)
{
	while (*list) {
		struct fi_info *info = *list;

		if (!strcmp(loopnic_device_of(info->domain_attr->name).text, device)) {
			list = &info->next;
			continue;
		}
		*list = info->next;
		info->next = NULL;
		loopnic_abi()->freeinfo(info);
	}
}

/*
 * The core appends the layer's name to whatever prov_name holds. A newer one also drops answers
 * whose fabric is not exactly the one in the hints.
 */
static bool rename_rdm(const struct query *query, struct fi_info *list)
{
	const struct loopnic_below *below = query->naming.rdm;
	bool has_suffix = *query->fabric ? loopnic_ends_with(query->fabric, below->suffix)
					 : !query->naming.three_part;

	for (; list; list = list->next) {
		struct fi_fabric_attr *attr = list->fabric_attr;

		if (!query->naming.three_part &&
		    !replace_text(&attr->prov_name, has_suffix ? loopnic_verbs.name : below->stem))
			return false;
		if (has_suffix &&
		    !replace_text(&attr->name, text_format("%s%s", attr->name, below->suffix).text))
			return false;
	}
	return true;
}

/* A search for faults opens every device, and programs may try hundreds of hints in a row. */
static bool has_faults(const char *device)
{
	static _Thread_local struct {
		char device[NAME_SIZE];
		int64_t until_ms;
	} healthy;

	if (!strcmp(device, healthy.device) && clock_now_ms() < healthy.until_ms)
		return false;
	if (loopnic_explain_failure(device))
		return true;
	text_set(healthy.device, device);
	healthy.until_ms = clock_now_ms() + HEALTHY_FOR_MS;
	return false;
}

static bool is_offered_without_peer(const struct query *query, enum fi_ep_type type,
				    const struct loopnic_placement *placement)
{
	struct fi_info *info;

	if (ask_below(query, type, placement, false, &info))
		return false;
	loopnic_abi()->freeinfo(info);
	return true;
}

/* Whether the provider below offers the port to a program that asks for nothing special. */
static bool is_offered_at_all(const struct query *query, enum fi_ep_type type,
			      const struct loopnic_placement *placement)
{
	const struct query barest = { .version = query->version, .naming = query->naming };

	return is_offered_without_peer(&barest, type, placement);
}

static bool blame_rxm_queues(const struct fi_info *hints)
{
	struct findings findings = { 0 };
	bool are_short =
		hints &&
		check_rxm_queues(loopnic_environment(), hints->tx_attr ? hints->tx_attr->size : 0,
				 hints->rx_attr ? hints->rx_attr->size : 0, &findings);

	say_findings(&findings);
	return are_short;
}

/* verbs gives the same error for hints that it cannot meet, and for a peer that it cannot reach. */
static void explain_no_data(const struct query *query, enum fi_ep_type type,
			    const struct loopnic_placement *placement)
{
	if (placement->expected_to_fail || has_faults(placement->device) ||
	    (type == FI_EP_RDM && blame_rxm_queues(query->hints)))
		return;
	if (!is_offered_at_all(query, type, placement))
		loopnic_report_hidden_port(placement->device, type == FI_EP_RDM);
	else if (loopnic_is_named(&query->destination) &&
		 is_offered_without_peer(query, type, placement))
		loopnic_report_no_answer(placement, false);
}

/* The twin's port has to meet the same hints. */
static int check_twin(const struct query *query, const struct loopnic_placement *owner)
{
	struct query twin_query = { .version = query->version, .naming = query->naming };
	struct loopnic_placement twin;
	struct fi_info *hints = NULL;
	int ret;

	/* Only now, since programs also ask for what they can do without, and verbs may lack it. */
	if (!loopnic_cross_serves(query->hints))
		return -FI_ENODATA;
	ret = loopnic_place_twin(&owner->source, owner->link, &twin);
	if (ret)
		return ret;
	if (query->hints) {
		hints = loopnic_twin_info(query->hints, &twin, 0);
		if (!hints)
			return -FI_ENOMEM;
	}
	twin_query.hints = hints;
	if (!is_offered_without_peer(&twin_query, FI_EP_RDM, &twin)) {
		explain_no_data(&twin_query, FI_EP_RDM, &twin);
		ret = -FI_ENODATA;
	}
	loopnic_abi()->freeinfo(hints);
	return ret;
}

static int answer(const struct query *query, enum fi_ep_type type, struct fi_info **info)
{
	struct path_request request;
	struct loopnic_placement placement;
	int ret;

	if (!read_settings(&request))
		return LOOPNIC_REFUSED;
	request.source = query->source.named;
	request.destination = query->destination.named;
	request.device = *query->device.text ? query->device.text : NULL;
	request.may_be_wildcard = type == FI_EP_MSG && query->listens;
	request.has_twin = type == FI_EP_RDM && has_twins(request.same_port);
	/* An RDM peer is checked when it is inserted; here, programs also name themselves. */
	if (type == FI_EP_RDM)
		request.same_port = SAME_PORT_ALLOW;
	if (query->hints)
		request.format_families = loopnic_format_families(query->hints->addr_format);

	ret = loopnic_place(&request, false, &placement);
	if (ret)
		return ret;
	ret = ask_below(query, type, &placement, loopnic_is_named(&query->destination), info);
	if (ret) {
		*info = NULL;
		if (ret == -FI_ENODATA &&
		    !loopnic_report_port_holder(&placement, query->source.port))
			explain_no_data(query, type, &placement);
		return ret;
	}

	ret = request.has_twin ? check_twin(query, &placement) : 0;
	if (ret) {
		loopnic_abi()->freeinfo(*info);
		*info = NULL;
		return ret;
	}
	if (request.has_twin)
		loopnic_cross_trim(*info);
	if (!placement.wildcard)
		keep_device(placement.device, info);
	if (type == FI_EP_RDM && !rename_rdm(query, *info))
		return -FI_ENOMEM;
	return *info ? 0 : -FI_ENODATA;
}

/* verbs takes its peer from a node, whose name server it asks, or from a datagram address. */
static bool read_datagram_ends(const struct query *query, struct path_request *request)
{
	const struct fi_info *hints = query->hints;
	bool is_source = query->flags & FI_SOURCE;
	struct loopnic_addr named = { 0 };

	if (hints && hints->dest_addr && hints->dest_addrlen == sizeof(struct loopnic_ud_name))
		request->peer_gid = loopnic_read_ud_name(hints->dest_addr).named.ip;
	if (query->node && !strstr(query->node, "://") &&
	    !loopnic_resolve(query->node, NULL, query->flags, FI_FORMAT_UNSPEC, is_source, &named))
		return false;
	*(is_source ? &request->source : &request->destination) = named.named;
	/* A peer is checked when it is inserted; here, programs also name themselves. */
	request->same_port = SAME_PORT_ALLOW;
	request->device = *query->device.text ? query->device.text : NULL;
	return true;
}

static int ask_for_datagrams(const struct query *query, enum fi_ep_type type, const char *device,
			     struct fi_info **info)
{
	uint64_t flags = query->flags;
	struct fi_info *hints = hints_for(query, type, &flags);
	int ret = hints ? loopnic_abi()->getinfo(query->version, query->node, query->service, flags,
						 hints, info)
			: -FI_ENOMEM;

	loopnic_abi()->freeinfo(hints);
	if (ret)
		*info = NULL;
	keep_device(device, info);
	return ret || *info ? ret : -FI_ENODATA;
}

static void explain_no_datagrams(const struct query *query, const char *device)
{
	const struct query barest = { .version = query->version };
	struct fi_info *info;

	if (has_faults(device))
		return;
	if (ask_for_datagrams(&barest, FI_EP_DGRAM, device, &info) == -FI_ENODATA)
		loopnic_report_hidden_port(device, false);
	loopnic_abi()->freeinfo(info);
}

/* With @device, that has been chosen already. */
static int answer_with_datagrams(const struct query *query, enum fi_ep_type type,
				 const char *device, struct fi_info **info)
{
	struct loopnic_placement placement = { .expected_to_fail = true };
	struct path_request request;
	int ret = 0;

	if (device)
		text_set(placement.device, device);
	else if (read_settings(&request) && read_datagram_ends(query, &request))
		ret = loopnic_place(&request, true, &placement);
	else
		ret = LOOPNIC_REFUSED;
	if (ret)
		return ret;

	ret = ask_for_datagrams(query, type, placement.device, info);
	if (ret == -FI_ENODATA && !placement.expected_to_fail)
		explain_no_datagrams(query, placement.device);
	return type == FI_EP_RDM && !rename_rdm(query, *info) ? -FI_ENOMEM : ret;
}

static struct fi_info **end_of(struct fi_info **list)
{
	while (*list)
		list = &(*list)->next;
	return list;
}

static int answer_each_type(struct query *query, enum fi_ep_type type, struct fi_info **info)
{
	int ret = -FI_ENODATA;

	if (type == FI_EP_DGRAM)
		return query->naming.two_part ? answer_with_datagrams(query, type, NULL, info)
					      : ret;
	if (type != FI_EP_MSG && query->naming.rdm == &loopnic_rxd)
		return answer_with_datagrams(query, FI_EP_RDM, NULL, info);
	if (!read_addresses(query))
		return ret;

	if (type != FI_EP_RDM && query->naming.two_part)
		ret = answer(query, FI_EP_MSG, info);
	if (type != FI_EP_MSG && (!ret || ret == -FI_ENODATA))
		ret = answer(query, FI_EP_RDM, end_of(info));
	/* Last, and with no line of their own, since the program may never have meant them. */
	if (type == FI_EP_UNSPEC && query->naming.two_part && !ret)
		ret = answer_with_datagrams(
			query, FI_EP_DGRAM,
			loopnic_device_of(
				container_of(end_of(info), struct fi_info, next)->domain_attr->name)
				.text,
			end_of(info));
	return ret;
}

static bool suits_library(void)
{
	const uint32_t built = FI_VERSION(FI_MAJOR_VERSION, FI_MINOR_VERSION);
	struct findings findings = { 0 };
	const char *folder;

	if (libfabric_serves(fi_version(), built))
		return loopnic_abi() != NULL;
	folder = access(FABRIC_FOLDER "/libfabric.so.1", R_OK) ? NULL : FABRIC_FOLDER;
	report_old_libfabric(fi_version(), built, folder, getenv("LD_LIBRARY_PATH"), &findings);
	say_findings(&findings);
	return false;
}

int loopnic_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags,
		    const struct fi_info *hints, struct fi_info **info)
{
	struct query query = { version, node, service, flags, hints, .fabric = "" };
	const char *domain = hints && hints->domain_attr ? hints->domain_attr->name : NULL;
	enum fi_ep_type type = hints && hints->ep_attr ? hints->ep_attr->type : FI_EP_UNSPEC;

	/* Answering another provider's look-up would recurse without end. */
	if (flags & LOOPNIC_GETINFO_PRIVATE)
		return -FI_ENODATA;
	query.naming = loopnic_how_named(hints);
	if ((!query.naming.two_part && !query.naming.three_part) || type > FI_EP_RDM ||
	    !suits_library())
		return -FI_ENODATA;

	if (hints && hints->fabric_attr && hints->fabric_attr->name)
		query.fabric = hints->fabric_attr->name;
	if (domain && strcmp(domain, ANY_DOMAIN) != 0)
		query.device = loopnic_device_of(domain);
	if (loopnic_below_fabric(query.fabric) != &loopnic_verbs) {
		query.naming.rdm = loopnic_below_fabric(query.fabric);
		type = type ?: FI_EP_RDM;
	}
	if (!type && query.naming.rdm != &loopnic_rxd &&
	    ((domain && loopnic_ends_with(domain, LOOPNIC_DGRAM_SUFFIX)) ||
	     (hints && hints->addr_format == FI_ADDR_IB_UD)))
		type = FI_EP_DGRAM;

	*info = NULL;
	if (answer_each_type(&query, type, info) == -FI_ENOMEM) {
		loopnic_abi()->freeinfo(*info);
		*info = NULL;
		return -FI_ENOMEM;
	}
	return *info ? 0 : -FI_ENODATA;
}
