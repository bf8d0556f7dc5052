/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "proof/ends.h"

#include <string.h>
#include <sys/param.h>

#include "decide/path.h"

/* Each end of an iWARP connection begins with one MPA frame: a header, and its private data. */
#define MPA_HEADER_BYTES 24
#define MOST_PRIVATE_DATA_BYTES 512
#define MOST_PATH_MTU 65535

static const struct port *port_of(struct ports_view view, const struct open_end *end)
{
	return &view.snap->ports.items[end->key.port];
}

static enum ends_match leads_to(struct ports_view view, const struct open_end *from,
				const struct open_end *to)
{
	if (from->remote_qp != to->qp)
		return FIT_NOT;
	/* A port keeps traffic for its own LID, as the virtual functions of one port share it. */
	if (from->remote_lid && from->remote_lid == view.lids[from->key.port] &&
	    from->key.port != to->key.port)
		return FIT_NOT;
	if (from->remote_lid && view.lids[to->key.port])
		return from->remote_lid == view.lids[to->key.port] ? FIT_BY_ADDRESS : FIT_NOT;
	if (!from->remote.family)
		return FIT_BY_NUMBERS;
	/* A port keeps traffic for its own address, whichever other port has that too. */
	if (ip_equal(&from->local, &from->remote) && from->key.port != to->key.port)
		return FIT_NOT;
	if (to->local.family && !ip_is_loopback(&to->local) && !ip_is_loopback(&from->remote))
		return ip_equal(&from->remote, &to->local) ? FIT_BY_ADDRESS : FIT_NOT;
	return end_far_port(view, from) == to->key.port ? FIT_BY_ADDRESS : FIT_NOT;
}

enum ends_match ends_fit(struct ports_view view, const struct open_end *a, const struct open_end *b)
{
	enum ends_match there = leads_to(view, a, b), back = leads_to(view, b, a);

	if (!there || !back || port_of(view, a)->transport != port_of(view, b)->transport)
		return FIT_NOT;
	return MAX(there, back);
}

static bool has_address(struct ports_view view, const struct port *port, const struct open_end *end)
{
	const struct snapshot *snap = view.snap;
	const struct link_addr *addr;

	if (end->remote_lid)
		return view.lids[port - snap->ports.items] == end->remote_lid;
	addr = find_addr(snap, &end->remote, port_of(view, end)->link);
	if (addr)
		return port_of_link(snap, addr->link) == port;
	list_foreach(gid, snap->gids)
		if (ip_equal(&gid->value, &end->remote) && !strcmp(gid->port, port->name))
			return true;
	return false;
}

int end_far_port(struct ports_view view, const struct open_end *end)
{
	if (!end->remote.family && !end->remote_lid)
		return NO_PORT;
	if (ip_is_loopback(&end->remote) || has_address(view, port_of(view, end), end) ||
	    (end->remote.family && ip_equal(&end->local, &end->remote)))
		return end->key.port;
	list_foreach(port, view.snap->ports)
		if (has_address(view, port, end))
			return (int)(port - view.snap->ports.items);
	return NO_PORT;
}

/* Both ends can be on the right devices while the kernel keeps the bytes in the host. */
static bool goes_through_lo(struct ports_view view, const struct open_end *end)
{
	const struct snapshot *snap = view.snap;
	const struct port *port = port_of(view, end);
	const struct link_addr *own, *peer;
	int lo_mtu = MIN(link_named(snap, "lo")->mtu, MOST_PATH_MTU);

	/* The socket's own word comes first, since routes can change while the command runs. */
	if (end->has_socket && lo_mtu > link_by_index(snap, port->link)->mtu)
		return end->socket.path_mtu >= (uint32_t)lo_mtu;

	own = find_addr(snap, &end->local, port->link);
	peer = find_addr(snap, &end->remote, port->link);
	if (!peer || ip_family(&peer->ip) == FAMILY_LINK_LOCAL)
		return false;
	if (driver_of(port)->uses_host_tcp)
		return !own || !addrs_are_steered(snap, own, peer);
	/* RoCE then gets its own MAC as the destination's. */
	return port->transport == TRANSPORT_ROCE && own && is_routed_locally(snap, own, peer);
}

/* A link-local connection is tied to its netdev, so only a route for that one address matters. */
bool change_reroutes(struct ports_view view, const struct route_change *change,
		     const struct open_end *end)
{
	bool is_tied = ip_family(&end->remote) == FAMILY_LINK_LOCAL;

	if (change->link)
		return !is_tied && link_root(view.snap, change->link) ==
					   link_root(view.snap, port_of(view, end)->link);
	if (!change->prefix)
		return !change->family || (change->family == end->remote.family && !is_tied);
	return ip_within(&end->remote, &change->to, change->prefix) &&
	       (!is_tied || change->prefix == host_prefix(&end->remote));
}

static bool leaves_by_other_netdev(struct ports_view view, const struct open_end *end)
{
	int link = port_of(view, end)->link;
	struct route_flow flow = { .from = end->local, .to = end->remote, .vrf_link = link };
	const struct route *route = end->has_socket ? route_lookup(view.snap, &flow) : NULL;

	return route && route->type == ROUTE_UNICAST &&
	       ip_family(&end->remote) != FAMILY_LINK_LOCAL &&
	       link_root(view.snap, route->link) != link_root(view.snap, link);
}

static bool sent_more_than_mpa(const struct open_end *end)
{
	if (end->recorded)
		return end->socket.new_bytes > MPA_HEADER_BYTES + (uint64_t)end->private_data_bytes;
	return end->socket.new_data_segments > 1 ||
	       end->socket.new_bytes > MPA_HEADER_BYTES + MOST_PRIVATE_DATA_BYTES;
}

/* When two ofi_rxm endpoints call each other at once, one hangs up and reads no answer. */
bool end_only_asked(struct ports_view view, const struct open_end *end)
{
	int far_port = end_far_port(view, end);

	return end->recorded && end->role == CM_ROLE_CONNECTOR && !end->far && end->has_socket &&
	       end->socket.closed && !sent_more_than_mpa(end) &&
	       end->socket.data_segments_received <= 1 && far_port != NO_PORT &&
	       far_port != end->key.port && !goes_through_lo(view, end);
}

static bool has_sent(const struct open_end *end)
{
	return end->has_socket ? sent_more_than_mpa(end) : end->sent;
}

/* Only the receiver knows. A FIN counts as one byte. */
static bool has_arrived(const struct open_end *from, const struct open_end *to)
{
	if (!from->has_socket)
		return to->received;
	return has_sent(from) && to->socket.data_segments_received > 1 &&
	       to->socket.bytes_received >
		       MPA_HEADER_BYTES + (uint64_t)from->private_data_bytes + 1;
}

static enum payload_state payload_of(const struct open_end *a, const struct open_end *b)
{
	if (has_arrived(a, b) || has_arrived(b, a))
		return PAYLOAD_ARRIVED;
	if (has_sent(a) || has_sent(b))
		return PAYLOAD_SENT;
	if (a->has_final_counts || b->has_final_counts || (a->has_socket && b->has_socket))
		return PAYLOAD_NONE;
	return PAYLOAD_UNKNOWN;
}

/* Without rdma_cm neither end connects, so the one that sent more stands for it. */
static bool has_connected(const struct open_end *end, const struct open_end *far)
{
	if (end->role != far->role)
		return end->role == CM_ROLE_CONNECTOR || far->role == CM_ROLE_ACCEPTOR;
	return end->sent != far->sent ? end->sent > far->sent : end->first_ms >= far->first_ms;
}

static void add_end(struct ports_view view, const struct open_end *end,
		    struct connection *connection)
{
	connection->through_lo |= goes_through_lo(view, end);
	connection->was_rerouted |= end->was_rerouted || leaves_by_other_netdev(view, end);
	connection->packets += end->received + (int64_t)end->socket.data_segments_received;
	connection->least_bytes +=
		(int64_t)end->received * LEAST_PACKET_BYTES + (int64_t)end->socket.bytes_received;
	connection->first_ms = MIN(connection->first_ms, end->first_ms);
	connection->last_ms = MAX(connection->last_ms, end->last_ms);
}

static struct connection_end describe(const struct open_end *end)
{
	return (struct connection_end){ end->key.port, end->pid, (int)end->qp, end->local };
}

struct connection connection_of(struct ports_view view, const struct open_end *end)
{
	const struct open_end *far = end->far;
	struct open_end unseen = { .qp = end->remote_qp, .local = end->remote };
	struct connection connection = {
		.has_both_ends = far && far->own,
		.is_datagram = end->is_datagram,
		.first_ms = end->first_ms,
		.count = 1,
	};

	add_end(view, end, &connection);
	if (far && far != end)
		add_end(view, far, &connection);
	if (!far) {
		unseen.key.port = end_far_port(view, end);
		far = &unseen;
	}
	/* A socket's MTU tells only of its last route, so a part may have crossed. */
	connection.through_lo &= !connection.was_rerouted;
	connection.payload = payload_of(end, far);
	if (far == end && !end->only_reads && connection.payload != PAYLOAD_NONE)
		connection.to_itself = SELF_WRITES;
	else if (far == end)
		connection.to_itself = end->has_final_counts ? SELF_READS : SELF_UNCOUNTED;
	connection.from = describe(end);
	connection.to = describe(far);
	if (far->key.port != NO_PORT && !has_connected(end, far)) {
		connection.from = describe(far);
		connection.to = describe(end);
	}
	return connection;
}
