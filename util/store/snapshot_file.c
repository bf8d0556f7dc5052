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
	{ FIELD(struct rig_host, kernel, FIELD_TEXT) },
	{ FIELD_AS("accept_local", struct rig_host, all.accept_local, FIELD_INT) },
	{ FIELD_AS("rp_filter", struct rig_host, all.rp_filter, FIELD_INT) },
	{ FIELD_AS("arp_filter", struct rig_host, all.arp_filter, FIELD_INT) },
	{ FIELD_AS("arp_ignore", struct rig_host, all.arp_ignore, FIELD_INT) },
	{ FIELD(struct rig_host, other_netns, FIELD_BOOL) },
	{ FIELD(struct rig_host, rxe_listens, FIELD_BOOL) },
	{ FIELD(struct rig_host, other_pidns, FIELD_BOOL) },
	{ FIELD(struct rig_host, exclusive_netns, FIELD_BOOL) },
	{ FIELD(struct rig_host, hidden_devices, FIELD_TEXT) },
	{ FIELD(struct rig_host, roce_port_taken, FIELD_BOOL) },
	{ FIELD_AS("roce_port_pid", struct rig_host, roce_port_holder.pid, FIELD_INT) },
	{ FIELD_AS("roce_port_process", struct rig_host, roce_port_holder.name, FIELD_TEXT) },
	{ FIELD(struct rig_host, nodes_missing, FIELD_BOOL) },
	{ FIELD(struct rig_host, bind_v6_only, FIELD_BOOL) },
	{ FIELD(struct rig_host, record_unreadable, FIELD_BOOL) },
	{ FIELD(struct rig_host, has_uverbs, FIELD_BOOL), .required = true },
	{ FIELD(struct rig_host, has_rdma_cm, FIELD_BOOL), .required = true },
	{ FIELD(struct rig_host, rdma_cm_denied, FIELD_BOOL) },
	{ FIELD_AS("rxe_loaded", struct rig_host, soft_module_loaded[RIG_ROCE], FIELD_BOOL) },
	{ FIELD_AS("siw_loaded", struct rig_host, soft_module_loaded[RIG_IWARP], FIELD_BOOL) },
	{ FIELD(struct rig_host, distribution, FIELD_TEXT) },
	{ FIELD_AS("lacks_rxe", struct rig_host, lacks_soft_module[RIG_ROCE], FIELD_BOOL) },
	{ FIELD_AS("lacks_siw", struct rig_host, lacks_soft_module[RIG_IWARP], FIELD_BOOL) },
	{ FIELD(struct rig_host, lacks_opensm, FIELD_BOOL) },
	{ FIELD(struct rig_host, iwpmd_running, FIELD_BOOL) },
	{ FIELD(struct rig_host, memlock, FIELD_INT64), .required = true },
	{ FIELD(struct rig_host, rxm_universe, FIELD_INT) },
	{ FIELD(struct rig_host, rxm_queue_entries, FIELD_INT) },
	{ FIELD(struct rig_host, rxm_buffer_size, FIELD_INT) },
	{ FIELD(struct rig_host, provider_found, FIELD_BOOL), .required = true },
	{ FIELD(struct rig_host, provider_folder, FIELD_TEXT) },
	{ 0 },
};

static const struct field environment_fields[] = {
	{ FIELD(struct rig_environment, libfabric_major, FIELD_INT) },
	{ FIELD(struct rig_environment, libfabric_minor, FIELD_INT) },
	{ FIELD(struct rig_environment, provider, FIELD_TEXT) },
	{ FIELD(struct rig_environment, variables, FIELD_TEXT) },
	{ FIELD(struct rig_environment, file, FIELD_TEXT) },
	{ FIELD(struct rig_environment, from_file, FIELD_TEXT) },
	{ 0 },
};

static const struct field port_fields[] = {
	{ FIELD(struct rig_port, device, FIELD_TEXT), .required = true },
	{ FIELD_AS("port", struct rig_port, number, FIELD_INT), .required = true },
	{ FIELD(struct rig_port, link, FIELD_INT) },
	{ FIELD(struct rig_port, transport, FIELD_ENUM), FIELD_NAMES(transports),
	  .required = true },
	{ FIELD(struct rig_port, state, FIELD_ENUM), FIELD_NAMES(states), .required = true },
	{ FIELD(struct rig_port, bus_device, FIELD_TEXT) },
	{ FIELD(struct rig_port, physical_function, FIELD_TEXT) },
	{ FIELD(struct rig_port, guid, FIELD_TEXT) },
	{ FIELD(struct rig_port, raw_ethernet, FIELD_BOOL) },
	{ FIELD(struct rig_port, switchdev, FIELD_BOOL) },
	{ FIELD(struct rig_port, driver, FIELD_TEXT) },
	{ FIELD(struct rig_port, firmware, FIELD_TEXT) },
	{ FIELD(struct rig_port, pcie_link, FIELD_TEXT) },
	{ FIELD(struct rig_port, lag_port_select, FIELD_TEXT) },
	{ FIELD(struct rig_port, numa_node, FIELD_INT) },
	{ FIELD(struct rig_port, speed_mbps, FIELD_INT) },
	{ FIELD(struct rig_port, max_cqe, FIELD_INT) },
	{ FIELD(struct rig_port, access, FIELD_ENUM), FIELD_NAMES(accesses) },
	{ FIELD(struct rig_port, cm_dead, FIELD_BOOL) },
	{ FIELD_AS("flow_control_known", struct rig_port, flow_control.is_known, FIELD_BOOL) },
	{ FIELD_AS("rx_pause", struct rig_port, flow_control.receives_pauses, FIELD_BOOL) },
	{ FIELD_AS("tx_pause", struct rig_port, flow_control.sends_pauses, FIELD_BOOL) },
	{ FIELD_AS("pfc", struct rig_port, flow_control.lossless_priorities, FIELD_INT) },
	{ FIELD_AS("dscp_priorities", struct rig_port, flow_control.dscp_priorities, FIELD_TEXT) },
	{ 0 },
};

static const struct field link_fields[] = {
	{ FIELD(struct rig_link, index, FIELD_INT), .required = true },
	{ FIELD(struct rig_link, name, FIELD_TEXT), .required = true },
	{ FIELD(struct rig_link, kind, FIELD_TEXT) },
	{ FIELD(struct rig_link, mac, FIELD_TEXT) },
	{ FIELD(struct rig_link, parent, FIELD_INT) },
	{ FIELD(struct rig_link, master, FIELD_INT) },
	{ FIELD(struct rig_link, vlan, FIELD_INT) },
	{ FIELD(struct rig_link, mtu, FIELD_INT) },
	{ FIELD(struct rig_link, up, FIELD_BOOL), .required = true },
	{ FIELD(struct rig_link, carrier, FIELD_BOOL), .required = true },
	{ FIELD(struct rig_link, ipv6, FIELD_BOOL) },
	{ FIELD(struct rig_link, switch_id, FIELD_TEXT) },
	{ FIELD(struct rig_link, switch_port, FIELD_TEXT) },
	{ FIELD_AS("accept_local", struct rig_link, conf.accept_local, FIELD_INT) },
	{ FIELD_AS("rp_filter", struct rig_link, conf.rp_filter, FIELD_INT) },
	{ FIELD_AS("arp_filter", struct rig_link, conf.arp_filter, FIELD_INT) },
	{ FIELD_AS("arp_ignore", struct rig_link, conf.arp_ignore, FIELD_INT) },
	{ FIELD(struct rig_link, port_id, FIELD_TEXT) },
	{ FIELD(struct rig_link, no_arp, FIELD_BOOL) },
	{ FIELD(struct rig_link, passthrough, FIELD_BOOL) },
	{ FIELD(struct rig_link, vrf_table, FIELD_INT64) },
	{ FIELD(struct rig_link, xdp, FIELD_ENUM), FIELD_NAMES(xdp_modes) },
	{ FIELD(struct rig_link, network_manager, FIELD_BOOL) },
	{ 0 },
};

static const struct field addr_fields[] = {
	{ FIELD(struct rig_addr, link, FIELD_INT), .required = true },
	{ FIELD(struct rig_addr, ip, FIELD_IP), .required = true },
	{ FIELD(struct rig_addr, prefix, FIELD_INT), .required = true },
	{ FIELD(struct rig_addr, tentative, FIELD_BOOL) },
	{ FIELD(struct rig_addr, duplicate, FIELD_BOOL) },
	{ 0 },
};

static const struct field route_fields[] = {
	{ FIELD(struct rig_route, to, FIELD_IP), .required = true },
	{ FIELD(struct rig_route, prefix, FIELD_INT), .required = true },
	{ FIELD(struct rig_route, table, FIELD_INT64), .required = true },
	{ FIELD(struct rig_route, metric, FIELD_INT64) },
	{ FIELD(struct rig_route, link, FIELD_INT) },
	{ FIELD(struct rig_route, type, FIELD_ENUM), FIELD_NAMES(route_types) },
	{ FIELD(struct rig_route, source, FIELD_IP) },
	{ FIELD(struct rig_route, gateway, FIELD_IP) },
	{ FIELD(struct rig_route, protocol, FIELD_INT) },
	{ 0 },
};

static const struct field rule_fields[] = {
	{ FIELD(struct rig_rule, family, FIELD_ENUM), FIELD_NAMES(families), .required = true },
	{ FIELD(struct rig_rule, priority, FIELD_INT64), .required = true },
	{ FIELD(struct rig_rule, action, FIELD_ENUM), FIELD_NAMES(rule_actions) },
	{ FIELD(struct rig_rule, target, FIELD_INT64) },
	{ FIELD(struct rig_rule, from, FIELD_IP) },
	{ FIELD(struct rig_rule, from_prefix, FIELD_INT) },
	{ FIELD(struct rig_rule, to, FIELD_IP) },
	{ FIELD(struct rig_rule, to_prefix, FIELD_INT) },
	{ FIELD(struct rig_rule, iif, FIELD_TEXT) },
	{ FIELD(struct rig_rule, oif, FIELD_TEXT) },
	{ FIELD(struct rig_rule, shortest_prefix, FIELD_INT) },
	{ FIELD(struct rig_rule, invert, FIELD_BOOL) },
	{ FIELD(struct rig_rule, by_vrf, FIELD_BOOL) },
	{ FIELD(struct rig_rule, other_selectors, FIELD_BOOL) },
	{ FIELD(struct rig_rule, protocol, FIELD_INT) },
	{ 0 },
};

static const struct field neighbour_fields[] = {
	{ FIELD(struct rig_neighbour, link, FIELD_INT), .required = true },
	{ FIELD(struct rig_neighbour, ip, FIELD_IP), .required = true },
	{ FIELD(struct rig_neighbour, mac, FIELD_TEXT), .required = true },
	{ FIELD(struct rig_neighbour, permanent, FIELD_BOOL) },
	{ 0 },
};

static const struct field gid_fields[] = {
	{ FIELD(struct rig_gid, port, FIELD_TEXT), .required = true },
	{ FIELD(struct rig_gid, index, FIELD_INT), .required = true },
	{ FIELD(struct rig_gid, value, FIELD_IP), .required = true },
	{ FIELD(struct rig_gid, link, FIELD_INT) },
	{ FIELD(struct rig_gid, roce_v2, FIELD_BOOL) },
	{ 0 },
};

static const struct field loop_fields[] = {
	{ FIELD_AS("a", struct rig_loop_names, name[0], FIELD_TEXT), .required = true },
	{ FIELD_AS("b", struct rig_loop_names, name[1], FIELD_TEXT), .required = true },
	{ 0 },
};

static const struct field qdisc_fields[] = {
	{ FIELD(struct rig_qdisc, link, FIELD_INT), .required = true },
	{ FIELD(struct rig_qdisc, kind, FIELD_TEXT), .required = true },
	{ FIELD(struct rig_qdisc, parent, FIELD_INT64), .required = true },
	{ FIELD(struct rig_qdisc, has_filters, FIELD_BOOL) },
	{ FIELD(struct rig_qdisc, drops_all, FIELD_BOOL) },
	{ 0 },
};

static const struct field moved_link_fields[] = {
	{ FIELD(struct rig_moved_link, name, FIELD_TEXT), .required = true },
	{ FIELD(struct rig_moved_link, bus_device, FIELD_TEXT) },
	{ FIELD(struct rig_moved_link, netns, FIELD_TEXT) },
	{ FIELD_AS("pid", struct rig_moved_link, process.pid, FIELD_INT) },
	{ FIELD_AS("process", struct rig_moved_link, process.name, FIELD_TEXT) },
	{ 0 },
};

static const struct field listener_fields[] = {
	{ FIELD(struct rig_listener, device, FIELD_TEXT), .required = true },
	{ FIELD(struct rig_listener, ip_port, FIELD_INT), .required = true },
	{ FIELD_AS("pid", struct rig_listener, process.pid, FIELD_INT), .required = true },
	{ FIELD_AS("process", struct rig_listener, process.name, FIELD_TEXT) },
	{ 0 },
};

#define SECTION(name, list, table, ...)                                                          \
	{                                                                                        \
		name, table, offsetof(struct rig, list.items), offsetof(struct rig, list.count), \
			sizeof(*((struct rig *)0)->list.items), __VA_ARGS__                      \
	}

static const struct section {
	const char *key;
	const struct field *fields;
	size_t items_at, count_at, item_size, limit;
	bool optional; /* the first release did not write it */
} sections[] = {
	SECTION("ports", ports, port_fields, RIG_MAX_PORTS),
	SECTION("links", links, link_fields, 16384),
	SECTION("addresses", addrs, addr_fields, 16384),
	SECTION("routes", routes, route_fields, 65536),
	SECTION("rules", rules, rule_fields, 4096),
	SECTION("neighbours", neighbours, neighbour_fields, 16384),
	SECTION("gids", gids, gid_fields, 16384),
	SECTION("recorded_loops", recorded, loop_fields, RIG_MAX_PORTS),
	SECTION("qdiscs", qdiscs, qdisc_fields, 16384, .optional = true),
	SECTION("moved_links", moved_links, moved_link_fields, 16384, .optional = true),
	SECTION("listeners", listeners, listener_fields, 65536, .optional = true),
};

json_t *snapshot_write(const struct rig *rig)
{
	json_t *document =
		json_pack("{s:o, s:o}", "host", fields_write(host_fields, &rig->host),
			  "environment", fields_write(environment_fields, &rig->environment));

	for (const struct section *section = sections; section < sections + ARRAY_SIZE(sections);
	     section++) {
		const char *items;
		size_t count;

		memcpy(&items, (const char *)rig + section->items_at, sizeof(items));
		memcpy(&count, (const char *)rig + section->count_at, sizeof(count));
		json_object_set_new(
			document, section->key,
			fields_write_items(section->fields, items, count, section->item_size));
	}
	return document;
}

static bool read_section(const struct section *section, const json_t *document, struct rig *rig,
			 struct rig_text *error)
{
	return (section->optional && !json_object_get(document, section->key)) ||
	       fields_read_items(section->fields, document, section->key, section->limit,
				 (char *)rig + section->items_at,
				 (size_t *)((char *)rig + section->count_at), section->item_size,
				 error);
}

bool snapshot_read(const json_t *document, struct rig *rig, struct rig_text *error)
{
	const json_t *environment = json_object_get(document, "environment");
	struct rig_text problem;
	bool valid = false;

	*rig = (struct rig){ 0 };
	if (!fields_read(host_fields, json_object_get(document, "host"), &rig->host, &problem))
		*error = rig_format("it is not a snapshot: host: %.200s", problem.text);
	else if (environment &&
		 !fields_read(environment_fields, environment, &rig->environment, &problem))
		*error = rig_format("environment: %.200s", problem.text);
	else
		valid = true;
	for (size_t i = 0; valid && i < ARRAY_SIZE(sections); i++)
		valid = read_section(&sections[i], document, rig, error);

	/* Releases 0.1 and 0.2 named none, and ran on Debian. */
	if (!*rig->host.distribution)
		rig_set(rig->host.distribution, "debian");
	if (valid)
		rig_index(rig);
	else
		rig_free(rig);
	return valid;
}

static bool read_and_free(json_t *document, struct rig *rig, struct rig_text *error)
{
	bool valid = document && snapshot_read(document, rig, error);

	if (!document)
		*rig = (struct rig){ 0 };
	json_decref(document);
	return valid;
}

bool snapshot_parse(const char *text, size_t length, struct rig *rig, struct rig_text *error)
{
	return read_and_free(fields_parse(text, length, SNAPSHOT_MAX_SIZE, DOCUMENT_FORMAT, error),
			     rig, error);
}

bool snapshot_load(const char *path, struct rig *rig, struct rig_text *error)
{
	return read_and_free(fields_load(path, SNAPSHOT_MAX_SIZE, error), rig, error);
}
