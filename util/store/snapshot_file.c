/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "store/files.h"

#include <string.h>

#include "base/cli.h"

static const char *const transports[] = { "roce", "iwarp", "infiniband" };
static const char *const states[] = { "down", "init", "active" };
static const char *const accesses[] = { "ok", "no-driver", "denied" };
static const char *const route_types[] = { "unicast", "local", "throw", "reject" };
static const char *const rule_actions[] = { "lookup", "goto", "nop", "reject" };
static const char *const xdp_modes[] = { "none", "driver", "generic", "offload", "several" };
static const char *const families[] = { [AF_INET] = "inet", [AF_INET6] = "inet6" };

static const struct field host_fields[] = {
	{ FIELD(struct host, kernel, FIELD_TEXT) },
	{ FIELD_AS("accept_local", struct host, all.accept_local, FIELD_INT) },
	{ FIELD_AS("rp_filter", struct host, all.rp_filter, FIELD_INT) },
	{ FIELD_AS("arp_filter", struct host, all.arp_filter, FIELD_INT) },
	{ FIELD_AS("arp_ignore", struct host, all.arp_ignore, FIELD_INT) },
	{ FIELD(struct host, other_netns, FIELD_BOOL) },
	{ FIELD(struct host, rxe_listens, FIELD_BOOL) },
	{ FIELD(struct host, other_pidns, FIELD_BOOL) },
	{ FIELD(struct host, exclusive_netns, FIELD_BOOL) },
	{ FIELD(struct host, hidden_devices, FIELD_TEXT) },
	{ FIELD(struct host, roce_port_taken, FIELD_BOOL) },
	{ FIELD_AS("roce_port_pid", struct host, roce_port_holder.pid, FIELD_INT) },
	{ FIELD_AS("roce_port_process", struct host, roce_port_holder.name, FIELD_TEXT) },
	{ FIELD(struct host, nodes_missing, FIELD_BOOL) },
	{ FIELD(struct host, bind_v6_only, FIELD_BOOL) },
	{ FIELD_AS("record_unreadable", struct host, saved_loops_unreadable, FIELD_BOOL) },
	{ FIELD(struct host, has_uverbs, FIELD_BOOL), .required = true },
	{ FIELD(struct host, has_rdma_cm, FIELD_BOOL), .required = true },
	{ FIELD(struct host, rdma_cm_denied, FIELD_BOOL) },
	{ FIELD_AS("rxe_loaded", struct host, soft_module_loaded[TRANSPORT_ROCE], FIELD_BOOL) },
	{ FIELD_AS("siw_loaded", struct host, soft_module_loaded[TRANSPORT_IWARP], FIELD_BOOL) },
	{ FIELD(struct host, distribution, FIELD_TEXT) },
	{ FIELD_AS("lacks_rxe", struct host, lacks_soft_module[TRANSPORT_ROCE], FIELD_BOOL) },
	{ FIELD_AS("lacks_siw", struct host, lacks_soft_module[TRANSPORT_IWARP], FIELD_BOOL) },
	{ FIELD(struct host, lacks_opensm, FIELD_BOOL) },
	{ FIELD(struct host, iwpmd_running, FIELD_BOOL) },
	{ FIELD(struct host, memlock, FIELD_INT64), .required = true },
	{ FIELD(struct host, rxm_universe, FIELD_INT) },
	{ FIELD(struct host, rxm_queue_entries, FIELD_INT) },
	{ FIELD(struct host, rxm_buffer_size, FIELD_INT) },
	{ FIELD(struct host, provider_found, FIELD_BOOL), .required = true },
	{ FIELD(struct host, provider_folder, FIELD_TEXT) },
	{ 0 },
};

static const struct field environment_fields[] = {
	{ FIELD(struct environment, libfabric_major, FIELD_INT) },
	{ FIELD(struct environment, libfabric_minor, FIELD_INT) },
	{ FIELD(struct environment, provider, FIELD_TEXT) },
	{ FIELD(struct environment, variables, FIELD_TEXT) },
	{ FIELD(struct environment, file, FIELD_TEXT) },
	{ FIELD(struct environment, from_file, FIELD_TEXT) },
	{ 0 },
};

static const struct field port_fields[] = {
	{ FIELD(struct port, device, FIELD_TEXT), .required = true },
	{ FIELD_AS("port", struct port, number, FIELD_INT), .required = true },
	{ FIELD(struct port, link, FIELD_INT) },
	{ FIELD(struct port, transport, FIELD_ENUM), FIELD_NAMES(transports), .required = true },
	{ FIELD(struct port, state, FIELD_ENUM), FIELD_NAMES(states), .required = true },
	{ FIELD(struct port, bus_device, FIELD_TEXT) },
	{ FIELD(struct port, physical_function, FIELD_TEXT) },
	{ FIELD(struct port, guid, FIELD_TEXT) },
	{ FIELD(struct port, raw_ethernet, FIELD_BOOL) },
	{ FIELD(struct port, switchdev, FIELD_BOOL) },
	{ FIELD(struct port, driver, FIELD_TEXT) },
	{ FIELD(struct port, firmware, FIELD_TEXT) },
	{ FIELD(struct port, pcie_link, FIELD_TEXT) },
	{ FIELD(struct port, lag_port_select, FIELD_TEXT) },
	{ FIELD(struct port, numa_node, FIELD_INT) },
	{ FIELD(struct port, speed_mbps, FIELD_INT) },
	{ FIELD(struct port, max_cqe, FIELD_INT) },
	{ FIELD(struct port, access, FIELD_ENUM), FIELD_NAMES(accesses) },
	{ FIELD(struct port, cm_dead, FIELD_BOOL) },
	{ FIELD_AS("flow_control_known", struct port, flow_control.is_known, FIELD_BOOL) },
	{ FIELD_AS("rx_pause", struct port, flow_control.receives_pauses, FIELD_BOOL) },
	{ FIELD_AS("tx_pause", struct port, flow_control.sends_pauses, FIELD_BOOL) },
	{ FIELD_AS("pfc", struct port, flow_control.lossless_priorities, FIELD_INT) },
	{ FIELD_AS("dscp_priorities", struct port, flow_control.dscp_priorities, FIELD_TEXT) },
	{ 0 },
};

static const struct field link_fields[] = {
	{ FIELD(struct link, index, FIELD_INT), .required = true },
	{ FIELD(struct link, name, FIELD_TEXT), .required = true },
	{ FIELD(struct link, kind, FIELD_TEXT) },
	{ FIELD(struct link, mac, FIELD_TEXT) },
	{ FIELD(struct link, parent, FIELD_INT) },
	{ FIELD(struct link, master, FIELD_INT) },
	{ FIELD(struct link, vlan, FIELD_INT) },
	{ FIELD(struct link, mtu, FIELD_INT) },
	{ FIELD(struct link, up, FIELD_BOOL), .required = true },
	{ FIELD(struct link, carrier, FIELD_BOOL), .required = true },
	{ FIELD(struct link, ipv6, FIELD_BOOL) },
	{ FIELD(struct link, switch_id, FIELD_TEXT) },
	{ FIELD(struct link, switch_port, FIELD_TEXT) },
	{ FIELD_AS("accept_local", struct link, conf.accept_local, FIELD_INT) },
	{ FIELD_AS("rp_filter", struct link, conf.rp_filter, FIELD_INT) },
	{ FIELD_AS("arp_filter", struct link, conf.arp_filter, FIELD_INT) },
	{ FIELD_AS("arp_ignore", struct link, conf.arp_ignore, FIELD_INT) },
	{ FIELD(struct link, port_id, FIELD_TEXT) },
	{ FIELD(struct link, no_arp, FIELD_BOOL) },
	{ FIELD(struct link, passthrough, FIELD_BOOL) },
	{ FIELD(struct link, vrf_table, FIELD_INT64) },
	{ FIELD(struct link, xdp, FIELD_ENUM), FIELD_NAMES(xdp_modes) },
	{ FIELD(struct link, network_manager, FIELD_BOOL) },
	{ 0 },
};

static const struct field addr_fields[] = {
	{ FIELD(struct link_addr, link, FIELD_INT), .required = true },
	{ FIELD(struct link_addr, ip, FIELD_IP), .required = true },
	{ FIELD(struct link_addr, prefix, FIELD_INT), .required = true },
	{ FIELD(struct link_addr, tentative, FIELD_BOOL) },
	{ FIELD(struct link_addr, duplicate, FIELD_BOOL) },
	{ 0 },
};

static const struct field route_fields[] = {
	{ FIELD(struct route, to, FIELD_IP), .required = true },
	{ FIELD(struct route, prefix, FIELD_INT), .required = true },
	{ FIELD(struct route, table, FIELD_INT64), .required = true },
	{ FIELD(struct route, metric, FIELD_INT64) },
	{ FIELD(struct route, link, FIELD_INT) },
	{ FIELD(struct route, type, FIELD_ENUM), FIELD_NAMES(route_types) },
	{ FIELD(struct route, source, FIELD_IP) },
	{ FIELD(struct route, gateway, FIELD_IP) },
	{ FIELD(struct route, protocol, FIELD_INT) },
	{ 0 },
};

static const struct field rule_fields[] = {
	{ FIELD(struct rule, family, FIELD_ENUM), FIELD_NAMES(families), .required = true },
	{ FIELD(struct rule, priority, FIELD_INT64), .required = true },
	{ FIELD(struct rule, action, FIELD_ENUM), FIELD_NAMES(rule_actions) },
	{ FIELD(struct rule, target, FIELD_INT64) },
	{ FIELD(struct rule, from, FIELD_IP) },
	{ FIELD(struct rule, from_prefix, FIELD_INT) },
	{ FIELD(struct rule, to, FIELD_IP) },
	{ FIELD(struct rule, to_prefix, FIELD_INT) },
	{ FIELD(struct rule, iif, FIELD_TEXT) },
	{ FIELD(struct rule, oif, FIELD_TEXT) },
	{ FIELD(struct rule, shortest_prefix, FIELD_INT) },
	{ FIELD(struct rule, invert, FIELD_BOOL) },
	{ FIELD(struct rule, by_vrf, FIELD_BOOL) },
	{ FIELD(struct rule, other_selectors, FIELD_BOOL) },
	{ FIELD(struct rule, protocol, FIELD_INT) },
	{ 0 },
};

static const struct field neighbour_fields[] = {
	{ FIELD(struct neighbour, link, FIELD_INT), .required = true },
	{ FIELD(struct neighbour, ip, FIELD_IP), .required = true },
	{ FIELD(struct neighbour, mac, FIELD_TEXT), .required = true },
	{ FIELD(struct neighbour, permanent, FIELD_BOOL) },
	{ 0 },
};

static const struct field gid_fields[] = {
	{ FIELD(struct gid, port, FIELD_TEXT), .required = true },
	{ FIELD(struct gid, index, FIELD_INT), .required = true },
	{ FIELD(struct gid, value, FIELD_IP), .required = true },
	{ FIELD(struct gid, link, FIELD_INT) },
	{ FIELD(struct gid, roce_v2, FIELD_BOOL) },
	{ 0 },
};

static const struct field loop_fields[] = {
	{ FIELD_AS("a", struct loop_names, name[0], FIELD_TEXT), .required = true },
	{ FIELD_AS("b", struct loop_names, name[1], FIELD_TEXT), .required = true },
	{ 0 },
};

static const struct field qdisc_fields[] = {
	{ FIELD(struct qdisc, link, FIELD_INT), .required = true },
	{ FIELD(struct qdisc, kind, FIELD_TEXT), .required = true },
	{ FIELD(struct qdisc, parent, FIELD_INT64), .required = true },
	{ FIELD(struct qdisc, has_filters, FIELD_BOOL) },
	{ FIELD(struct qdisc, drops_all, FIELD_BOOL) },
	{ 0 },
};

static const struct field moved_link_fields[] = {
	{ FIELD(struct moved_link, name, FIELD_TEXT), .required = true },
	{ FIELD(struct moved_link, bus_device, FIELD_TEXT) },
	{ FIELD(struct moved_link, netns, FIELD_TEXT) },
	{ FIELD_AS("pid", struct moved_link, process.pid, FIELD_INT) },
	{ FIELD_AS("process", struct moved_link, process.name, FIELD_TEXT) },
	{ 0 },
};

static const struct field listener_fields[] = {
	{ FIELD(struct listener, device, FIELD_TEXT), .required = true },
	{ FIELD(struct listener, ip_port, FIELD_INT), .required = true },
	{ FIELD_AS("pid", struct listener, process.pid, FIELD_INT), .required = true },
	{ FIELD_AS("process", struct listener, process.name, FIELD_TEXT) },
	{ 0 },
};

#define SECTION(name, list, table, ...)                                          \
	{                                                                        \
		name, table, offsetof(struct snapshot, list.items),              \
			offsetof(struct snapshot, list.count),                   \
			sizeof(*((struct snapshot *)0)->list.items), __VA_ARGS__ \
	}

static const struct section {
	const char *key;
	const struct field *fields;
	size_t items_at, count_at, item_size, limit;
	bool optional; /* the first release did not write it */
} sections[] = {
	SECTION("ports", ports, port_fields, MAX_PORTS),
	SECTION("links", links, link_fields, 16384),
	SECTION("addresses", addrs, addr_fields, 16384),
	SECTION("routes", routes, route_fields, 65536),
	SECTION("rules", rules, rule_fields, 4096),
	SECTION("neighbours", neighbours, neighbour_fields, 16384),
	SECTION("gids", gids, gid_fields, 16384),
	SECTION("recorded_loops", saved_loops, loop_fields, MAX_PORTS),
	SECTION("qdiscs", qdiscs, qdisc_fields, 16384, .optional = true),
	SECTION("moved_links", moved_links, moved_link_fields, 16384, .optional = true),
	SECTION("listeners", listeners, listener_fields, 65536, .optional = true),
};

json_t *snapshot_write(const struct snapshot *snap)
{
	json_t *document =
		json_pack("{s:o, s:o}", "host", fields_write(host_fields, &snap->host),
			  "environment", fields_write(environment_fields, &snap->environment));

	for (const struct section *section = sections; section < sections + ARRAY_SIZE(sections);
	     section++) {
		const char *items;
		size_t count;

		memcpy(&items, (const char *)snap + section->items_at, sizeof(items));
		memcpy(&count, (const char *)snap + section->count_at, sizeof(count));
		json_object_set_new(
			document, section->key,
			fields_write_items(section->fields, items, count, section->item_size));
	}
	return document;
}

static bool read_section(const struct section *section, const json_t *document,
			 struct snapshot *snap, struct text *error)
{
	return (section->optional && !json_object_get(document, section->key)) ||
	       fields_read_items(section->fields, document, section->key, section->limit,
				 (char *)snap + section->items_at,
				 (size_t *)((char *)snap + section->count_at), section->item_size,
				 error);
}

bool snapshot_read(const json_t *document, struct snapshot *snap, struct text *error)
{
	const json_t *environment = json_object_get(document, "environment");
	struct text problem;
	bool valid = false;

	*snap = (struct snapshot){ 0 };
	if (!fields_read(host_fields, json_object_get(document, "host"), &snap->host, &problem))
		*error = text_format("it is not a snapshot: host: %s", problem.text);
	else if (environment &&
		 !fields_read(environment_fields, environment, &snap->environment, &problem))
		*error = text_format("environment: %s", problem.text);
	else
		valid = true;
	for (size_t i = 0; valid && i < ARRAY_SIZE(sections); i++)
		valid = read_section(&sections[i], document, snap, error);

	/* Releases 0.1 and 0.2 named none, and ran on Debian. */
	if (!*snap->host.distribution)
		text_set(snap->host.distribution, "debian");
	if (valid)
		snapshot_index(snap);
	else
		snapshot_free(snap);
	return valid;
}

static bool read_and_free(json_t *document, struct snapshot *snap, struct text *error)
{
	bool valid = document && snapshot_read(document, snap, error);

	if (!document)
		*snap = (struct snapshot){ 0 };
	json_decref(document);
	return valid;
}

bool snapshot_parse(const char *text, size_t length, struct snapshot *snap, struct text *error)
{
	return read_and_free(fields_parse(text, length, SNAPSHOT_MAX_SIZE, DOCUMENT_FORMAT, error),
			     snap, error);
}

bool snapshot_load(const char *path, struct snapshot *snap, struct text *error)
{
	return read_and_free(fields_load(path, SNAPSHOT_MAX_SIZE, error), snap, error);
}
