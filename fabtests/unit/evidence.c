/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "evidence.h"

#include "base/cli.h"
#include "observe/observe.h"

#define END_MS 1000
#define LO_MTU 65536
#define MPA_BYTES 24
#define ETHERNET_BYTES 14
/* The headers of a packet in IPv6, on average. */
#define ROCE_BYTES 88
#define ROCE_MTU 1024

struct rig_ledger ledger;
struct rig_tracker tracker;
struct rig_question question;

static int lids[RIG_MAX_PORTS];
static bool is_open;
static uint32_t serial;

static enum rig_owner owner_of(int pid)
{
	return pid == OWN ? RIG_OWNER_COMMAND : RIG_OWNER_OTHER;
}

void begin_mixed_evidence(const char *const *drivers, int ports)
{
	for (int n = 0; n < ports; n++)
		add_ports(drivers[n], 1);
	link_at(1)->mtu = LO_MTU;
	for (int n = 0; n < ports; n++) {
		lids[n] = strcmp(drivers[n], "infiniband") ? 0 : n + 1;
		if (lids[n])
			port_at(n)->transport = RIG_INFINIBAND;
		if (!strcmp(drivers[n], "cxgb4"))
			port_at(n)->transport = RIG_IWARP;
	}
	rig_ledger_init(&ledger, &rig);
	rig_tracker_init(&tracker, &ledger, lids, owner_of);
	serial = 0;
	is_open = ledger.sources.recorder = true;
	question = (struct rig_question){ .interval = { 0, END_MS } };
	rig_foreach(entry, ledger.ports) {
		entry->domains_made = 0;
		rig_foreach(series, entry->series) {
			cli_append(series->readings);
			cli_append(series->readings)->ms = END_MS;
		}
	}
}

void begin_evidence(const char *driver, int ports)
{
	const char *drivers[RIG_MAX_PORTS];

	for (int n = 0; n < ports; n++)
		drivers[n] = driver;
	begin_mixed_evidence(drivers, ports);
}

static void close_evidence(void)
{
	if (is_open)
		rig_tracker_finish(&tracker);
	is_open = false;
}

void free_evidence(void)
{
	close_evidence();
	rig_ledger_free(&ledger);
}

struct rig_verdict judge_evidence(void)
{
	close_evidence();
	return rig_judge(&ledger, &question);
}

struct rig_port_ledger *entry_at(int port)
{
	return rig_ledger_port(&ledger, port_at(port));
}

int64_t *last_reading(int port, enum rig_counter_role role)
{
	static int64_t scratch;

	rig_foreach(series, entry_at(port)->series)
		if (series->counter.role == role)
			return &series->readings.items[1].value;
	return &scratch;
}

static void count_bytes(int port, enum rig_counter_role role, uint64_t packets, uint64_t bytes)
{
	const struct rig_counter *counter = rig_ledger_counter(&ledger, port_at(port), role);

	/* irdma leaves the Ethernet header out. */
	if (counter && !strncmp(counter->name, "ip4", strlen("ip4")))
		bytes -= packets * ETHERNET_BYTES;
	if (counter)
		*last_reading(port, role) +=
			(int64_t)(counter->unit ? bytes / (uint64_t)counter->unit : packets);
}

static void count(int port, enum rig_counter_role role, uint64_t packets)
{
	count_bytes(port, role, packets, packets * PACKET_BYTES);
}

void count_packets(int from, int to, uint64_t packets, bool is_rdma)
{
	count(from, RIG_ACTIVITY, is_rdma ? packets : 0);
	count(from, RIG_ACTIVITY_PACKETS, is_rdma ? packets : 0);
	count(to, RIG_TAKEN_IN, is_rdma ? packets : 0);
	count(to, RIG_TAKEN_IN_PACKETS, is_rdma ? packets : 0);
	/* The host's counters stand with each port. */
	for (int n = 0; n < (int)rig.ports.count; n++) {
		count(n, RIG_LOOKALIKES, from != to && !is_rdma ? packets : 0);
		if (from != to)
			count(n, RIG_ARRIVALS,
			      !is_rdma || rig_driver_of(port_at(to))->uses_host_udp ? packets : 0);
		else if (n == from || rig_driver_of(port_at(n))->uses_host_tcp)
			count(n, RIG_INSIDE, packets);
	}
	if (from == to)
		return;
	count(from, RIG_WIRE_PACKETS, packets);
	count(from, RIG_WIRE_SENT, packets);
	count(to, RIG_WIRE_RECEIVED, packets);
}

static struct rig_endpoint endpoint_at(int port, uint32_t qp)
{
	return (struct rig_endpoint){ ip_of(rig_format("fe80::%d", port + 1).text), (uint16_t)qp };
}

struct rig_note note_at(enum rig_note_kind kind, int port)
{
	struct rig_note note = { kind, OWN, OWN, .port = 1 };

	rig_set(note.device, port_at(port)->device);
	return note;
}

void poll_once(struct rig_resources *resources)
{
	static const struct rig_resources nothing;

	ledger.sources.polls++;
	/* One list holds all, so it comes when each device has had its turn. */
	for (size_t n = rig.ports.count; n--;)
		rig_tracker_dump(&tracker, &rig.ports.items[n],
				 resources && !n ? resources : &nothing);
	rig_tracker_end_poll(&tracker);
}

struct made_end {
	int port;
	uint32_t qp, sent;
	enum rig_cm_role role;
	bool only_reads;
};

static void note_end(enum rig_note_kind kind, const struct made_end *own,
		     const struct made_end *far)
{
	struct rig_endpoint local = endpoint_at(own->port, own->qp),
			    remote = endpoint_at(far->port, far->qp);
	struct rig_note note = note_at(kind, own->port);

	note.cm_role = own->role;
	note.qp_number = own->qp;
	note.remote_qp_number = far->qp;
	note.remote_lid = (uint16_t)lids[far->port];
	note.has_counts = true;
	note.only_reads = own->only_reads;
	note.sent = own->sent;
	note.received = far->sent;
	rig_ip_to_sockaddr(&local.ip, htons(local.port), 0, &note.local);
	rig_ip_to_sockaddr(&remote.ip, htons(remote.port), 0, &note.remote);
	rig_tracker_note(&tracker, &note);
}

void add_own_qp(int port, bool only_reads, uint32_t count, uint32_t bytes)
{
	static const enum rig_counter_role roles[] = { RIG_ACTIVITY, RIG_ACTIVITY_PACKETS,
						       RIG_TAKEN_IN, RIG_TAKEN_IN_PACKETS,
						       RIG_INSIDE };
	struct made_end end = { port, 99, count * ((bytes + ROCE_MTU - 1) / ROCE_MTU) };
	/* Each read has one request besides, and each write one acknowledgement. */
	uint64_t packets = (uint64_t)end.sent + count;

	end.only_reads = only_reads;
	note_end(RIG_NOTE_CONNECTED, &end, &end);
	note_end(RIG_NOTE_CLOSED, &end, &end);
	for (size_t i = 0; i < ARRAY_SIZE(roles); i++)
		count_bytes(port, roles[i], packets,
			    packets * ROCE_BYTES + (uint64_t)count * bytes);
}

static void list_end(struct rig_resources *resources, enum way way, int pid,
		     const struct made_end *own, const struct made_end *far)
{
	bool is_iwarp = port_at(own->port)->transport == RIG_IWARP;

	if (!is_iwarp)
		*cli_append(resources->qps) = (struct rig_qp){
			port_at(own->port), RIG_QP_CONNECTED, own->qp, far->qp, 1, pid
		};
	if (way == POLLED || is_iwarp)
		*cli_append(resources->cm_ids) =
			(struct rig_cm_id){ port_at(own->port),
					    false,
					    true,
					    own->qp,
					    endpoint_at(own->port, own->qp),
					    endpoint_at(far->port, far->qp),
					    pid };
}

static void close_socket(const struct made_end *own, const struct made_end *far)
{
	uint64_t bytes = MPA_BYTES + own->sent * (PACKET_BYTES - 100ULL);
	struct rig_socket socket = {
		endpoint_at(own->port, own->qp),
		endpoint_at(far->port, far->qp),
		true,
		own->port == far->port ? LO_MTU - 1 : 1500,
		bytes,
		own->sent + far->sent + 4,
		bytes,
		own->sent + 1,
		far->sent + 1,
		.bytes_received = MPA_BYTES + far->sent * (PACKET_BYTES - 100ULL),
	};

	rig_tracker_socket(&tracker, &socket);
}

static void poll_connection(enum way way, int pid, const struct made_end ends[2])
{
	struct rig_resources resources = { 0 };

	for (int side = 0; side < 2; side++) {
		list_end(&resources, way, pid, &ends[side], &ends[!side]);
		entry_at(ends[side].port)->domains_polled += pid == OWN;
		entry_at(ends[side].port)->domains_foreign += pid != OWN;
	}
	poll_once(&resources);
	if (resources.qps.count)
		resources.qps.items[1].receive_psn += ends[0].sent;
	poll_once(&resources);
	rig_resources_free(&resources);
}

void add_connection(enum way way, int pid, int from, int to, uint32_t packets)
{
	/* The numbers come round again soon, as on siw. */
	uint32_t number = 16 + 2 * (serial++ % 5);
	struct made_end ends[2] = { { from, number, packets, RIG_CONNECTOR },
				    { to, number + 1, 0, RIG_ACCEPTOR } };

	if (way != RECORDED)
		poll_connection(way, pid, ends);
	for (int side = 0; side < 2; side++) {
		struct rig_note domain = note_at(RIG_NOTE_DOMAIN, ends[side].port);

		entry_at(ends[side].port)->domains_made++;
		if (way != RECORDED)
			continue;
		rig_tracker_note(&tracker, &domain);
		note_end(RIG_NOTE_CONNECTED, &ends[side], &ends[!side]);
	}
	for (int side = 0; side < 2; side++) {
		if (port_at(from)->transport == RIG_IWARP)
			close_socket(&ends[side], &ends[!side]);
		else if (way == RECORDED)
			note_end(RIG_NOTE_CLOSED, &ends[side], &ends[!side]);
	}
	for (int polls = way == RECORDED ? 0 : 2; polls; polls--)
		poll_once(NULL);

	/* Setting it up takes a packet each way. */
	count_packets(from, to, packets + 1, true);
	count_packets(to, from, 1, true);
}
