/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "proof/ends.h"

#include <string.h>
#include <sys/param.h>

#include "decide/path.h"

/* Each end of an iWARP connection begins with one MPA frame: a header, and its private data. */
#define MPA_HEADER_BYTES 24
#define MOST_PRIVATE_DATA_BYTES 512
#define MOST_PATH_MTU 65535

static const struct rig_port *port_of(struct rig_ports_view view, const struct rig_open_end *end)
{
	return &view.rig->ports.items[end->key.port];
}

static enum rig_fit leads_to(struct rig_ports_view view, const struct rig_open_end *from,
			     const struct rig_open_end *to)
{
	if (from->remote_qp != to->qp)
		return RIG_FIT_NOT;
	/* A port keeps traffic for its own LID, as the virtual functions of one port share it. */
	if (from->remote_lid && from->remote_lid == view.lids[from->key.port] &&
	    from->key.port != to->key.port)
		return RIG_FIT_NOT;
	if (from->remote_lid && view.lids[to->key.port])
		return from->remote_lid == view.lids[to->key.port] ? RIG_FIT_BY_ADDRESS
								   : RIG_FIT_NOT;
	if (!from->remote.family)
		return RIG_FIT_BY_NUMBERS;
	/* A port keeps traffic for its own address, whichever other port has that too. */
	if (rig_ip_equal(&from->local, &from->remote) && from->key.port != to->key.port)
		return RIG_FIT_NOT;
	if (to->local.family && !rig_ip_is_loopback(&to->local) &&
	    !rig_ip_is_loopback(&from->remote))
		return rig_ip_equal(&from->remote, &to->local) ? RIG_FIT_BY_ADDRESS : RIG_FIT_NOT;
	return rig_far_port(view, from) == to->key.port ? RIG_FIT_BY_ADDRESS : RIG_FIT_NOT;
}

enum rig_fit rig_ends_fit(struct rig_ports_view view, const struct rig_open_end *a,
			  const struct rig_open_end *b)
{
	enum rig_fit there = leads_to(view, a, b), back = leads_to(view, b, a);

	if (!there || !back || port_of(view, a)->transport != port_of(view, b)->transport)
		return RIG_FIT_NOT;
	return MAX(there, back);
}

static bool has_address(struct rig_ports_view view, const struct rig_port *port,
			const struct rig_open_end *end)
{
	const struct rig *rig = view.rig;
	const struct rig_addr *addr;

	if (end->remote_lid)
		return view.lids[port - rig->ports.items] == end->remote_lid;
	addr = rig_find_addr(rig, &end->remote, port_of(view, end)->link);
	if (addr)
		return rig_port_of_link(rig, addr->link) == port;
	rig_foreach(gid, rig->gids)
		if (rig_ip_equal(&gid->value, &end->remote) && !strcmp(gid->port, port->name))
			return true;
	return false;
}

int rig_far_port(struct rig_ports_view view, const struct rig_open_end *end)
{
	if (!end->remote.family && !end->remote_lid)
		return RIG_NO_PORT;
	if (rig_ip_is_loopback(&end->remote) || has_address(view, port_of(view, end), end) ||
	    (end->remote.family && rig_ip_equal(&end->local, &end->remote)))
		return end->key.port;
	rig_foreach(port, view.rig->ports)
		if (has_address(view, port, end))
			return (int)(port - view.rig->ports.items);
	return RIG_NO_PORT;
}

/* Both ends can be on the right devices while the kernel keeps the bytes in the host. */
static bool goes_through_lo(struct rig_ports_view view, const struct rig_open_end *end)
{
	const struct rig *rig = view.rig;
	const struct rig_port *port = port_of(view, end);
	const struct rig_addr *own, *peer;
	int lo_mtu = MIN(rig_link_named(rig, "lo")->mtu, MOST_PATH_MTU);

	/* The socket's own word comes first, since routes can change while the command runs. */
	if (end->has_socket && lo_mtu > rig_link(rig, port->link)->mtu)
		return end->socket.path_mtu >= (uint32_t)lo_mtu;

	own = rig_find_addr(rig, &end->local, port->link);
	peer = rig_find_addr(rig, &end->remote, port->link);
	if (!peer || rig_ip_family(&peer->ip) == RIG_LINK_LOCAL)
		return false;
	if (rig_driver_of(port)->uses_host_tcp)
		return !own || !rig_is_steered(rig, own, peer);
	/* RoCE then gets its own MAC as the destination's. */
	return port->transport == RIG_ROCE && own && rig_is_routed_locally(rig, own, peer);
}

/* A link-local connection is tied to its netdev, so only a route for that one address matters. */
bool rig_change_reroutes(struct rig_ports_view view, const struct rig_route_change *change,
			 const struct rig_open_end *end)
{
	bool is_tied = rig_ip_family(&end->remote) == RIG_LINK_LOCAL;

	if (change->link)
		return !is_tied && rig_link_root(view.rig, change->link) ==
					   rig_link_root(view.rig, port_of(view, end)->link);
	if (!change->prefix)
		return !change->family || (change->family == end->remote.family && !is_tied);
	return rig_ip_within(&end->remote, &change->to, change->prefix) &&
	       (!is_tied || change->prefix == rig_host_prefix(&end->remote));
}

static bool leaves_by_other_netdev(struct rig_ports_view view, const struct rig_open_end *end)
{
	int link = port_of(view, end)->link;
	struct rig_flow flow = { .from = end->local, .to = end->remote, .vrf_link = link };
	const struct rig_route *route = end->has_socket ? rig_route_lookup(view.rig, &flow) : NULL;

	return route && route->type == RIG_ROUTE_UNICAST &&
	       rig_ip_family(&end->remote) != RIG_LINK_LOCAL &&
	       rig_link_root(view.rig, route->link) != rig_link_root(view.rig, link);
}

static bool sent_more_than_mpa(const struct rig_open_end *end)
{
	if (end->recorded)
		return end->socket.new_bytes > MPA_HEADER_BYTES + (uint64_t)end->private_data_bytes;
	return end->socket.new_data_segments > 1 ||
	       end->socket.new_bytes > MPA_HEADER_BYTES + MOST_PRIVATE_DATA_BYTES;
}

/* When two ofi_rxm endpoints call each other at once, one hangs up and reads no answer. */
bool rig_end_only_asked(struct rig_ports_view view, const struct rig_open_end *end)
{
	int far_port = rig_far_port(view, end);

	return end->recorded && end->role == RIG_CONNECTOR && !end->far && end->has_socket &&
	       end->socket.closed && !sent_more_than_mpa(end) &&
	       end->socket.data_segments_received <= 1 && far_port != RIG_NO_PORT &&
	       far_port != end->key.port && !goes_through_lo(view, end);
}

static bool has_sent(const struct rig_open_end *end)
{
	return end->has_socket ? sent_more_than_mpa(end) : end->sent;
}

/* Only the receiver knows. A FIN counts as one byte. */
static bool has_arrived(const struct rig_open_end *from, const struct rig_open_end *to)
{
	if (!from->has_socket)
		return to->received;
	return has_sent(from) && to->socket.data_segments_received > 1 &&
	       to->socket.bytes_received >
		       MPA_HEADER_BYTES + (uint64_t)from->private_data_bytes + 1;
}

static enum rig_payload payload_of(const struct rig_open_end *a, const struct rig_open_end *b)
{
	if (has_arrived(a, b) || has_arrived(b, a))
		return RIG_PAYLOAD_ARRIVED;
	if (has_sent(a) || has_sent(b))
		return RIG_PAYLOAD_SENT;
	if (a->has_final_counts || b->has_final_counts || (a->has_socket && b->has_socket))
		return RIG_PAYLOAD_NONE;
	return RIG_PAYLOAD_UNKNOWN;
}

/* Without rdma_cm neither end connects, so the one that sent more stands for it. */
static bool has_connected(const struct rig_open_end *end, const struct rig_open_end *far)
{
	if (end->role != far->role)
		return end->role == RIG_CONNECTOR || far->role == RIG_ACCEPTOR;
	return end->sent != far->sent ? end->sent > far->sent : end->first_ms >= far->first_ms;
}

static void add_end(struct rig_ports_view view, const struct rig_open_end *end,
		    struct rig_connection *connection)
{
	connection->through_lo |= goes_through_lo(view, end);
	connection->was_rerouted |= end->was_rerouted || leaves_by_other_netdev(view, end);
	connection->packets += end->received + (int64_t)end->socket.data_segments_received;
	connection->least_bytes += (int64_t)end->received * RIG_LEAST_PACKET_BYTES +
				   (int64_t)end->socket.bytes_received;
	connection->first_ms = MIN(connection->first_ms, end->first_ms);
	connection->last_ms = MAX(connection->last_ms, end->last_ms);
}

static struct rig_connection_end describe(const struct rig_open_end *end)
{
	return (struct rig_connection_end){ end->key.port, end->pid, (int)end->qp, end->local };
}

struct rig_connection rig_connection_of(struct rig_ports_view view, const struct rig_open_end *end)
{
	const struct rig_open_end *far = end->far;
	struct rig_open_end unseen = { .qp = end->remote_qp, .local = end->remote };
	struct rig_connection connection = {
		.has_both_ends = far && far->own,
		.is_datagram = end->is_datagram,
		.first_ms = end->first_ms,
		.count = 1,
	};

	add_end(view, end, &connection);
	if (far && far != end)
		add_end(view, far, &connection);
	if (!far) {
		unseen.key.port = rig_far_port(view, end);
		far = &unseen;
	}
	/* A socket's MTU tells only of its last route, so a part may have crossed. */
	connection.through_lo &= !connection.was_rerouted;
	connection.payload = payload_of(end, far);
	if (far == end && !end->only_reads && connection.payload != RIG_PAYLOAD_NONE)
		connection.to_itself = RIG_SELF_WRITES;
	else if (far == end)
		connection.to_itself = end->has_final_counts ? RIG_SELF_READS : RIG_SELF_UNCOUNTED;
	connection.from = describe(end);
	connection.to = describe(far);
	if (far->key.port != RIG_NO_PORT && !has_connected(end, far)) {
		connection.from = describe(far);
		connection.to = describe(end);
	}
	return connection;
}
