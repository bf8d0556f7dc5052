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

struct ledger ledger;
struct tracker tracker;
struct question question;

static int lids[MAX_PORTS];
static bool is_open;
static uint32_t serial;

static enum owner owner_of(int pid)
{
	return pid == OWN ? OWNER_COMMAND : OWNER_OTHER;
}

void begin_mixed_evidence(const char *const *drivers, int ports)
{
	for (int n = 0; n < ports; n++)
		add_ports(drivers[n], 1);
	link_at(1)->mtu = LO_MTU;
	for (int n = 0; n < ports; n++) {
		lids[n] = strcmp(drivers[n], "infiniband") ? 0 : n + 1;
		if (lids[n])
			port_at(n)->transport = TRANSPORT_INFINIBAND;
		if (!strcmp(drivers[n], "cxgb4"))
			port_at(n)->transport = TRANSPORT_IWARP;
	}
	ledger_init(&ledger, &snap);
	tracker_init(&tracker, &ledger, lids, owner_of);
	serial = 0;
	is_open = ledger.sources.recorder = true;
	question = (struct question){ .interval = { 0, END_MS } };
	list_foreach(entry, ledger.ports) {
		entry->pds_made = 0;
		list_foreach(series, entry->series) {
			cli_append(series->readings);
			cli_append(series->readings)->ms = END_MS;
		}
	}
}

void begin_evidence(const char *driver, int ports)
{
	const char *drivers[MAX_PORTS];

	for (int n = 0; n < ports; n++)
		drivers[n] = driver;
	begin_mixed_evidence(drivers, ports);
}

static void close_evidence(void)
{
	if (is_open)
		tracker_finish(&tracker);
	is_open = false;
}

void free_evidence(void)
{
	close_evidence();
	ledger_free(&ledger);
}

struct verdict judge_evidence(void)
{
	close_evidence();
	return judge_ledger(&ledger, &question);
}

struct port_ledger *entry_at(int port)
{
	return ledger_port(&ledger, port_at(port));
}

int64_t *last_reading(int port, enum counter_role role)
{
	static int64_t scratch;

	list_foreach(series, entry_at(port)->series)
		if (series->counter.role == role)
			return &series->readings.items[1].value;
	return &scratch;
}

static void count_bytes(int port, enum counter_role role, uint64_t packets, uint64_t bytes)
{
	const struct counter *counter = ledger_counter(&ledger, port_at(port), role);

	/* irdma leaves the Ethernet header out. */
	if (counter && !strncmp(counter->name, "ip4", strlen("ip4")))
		bytes -= packets * ETHERNET_BYTES;
	if (counter)
		*last_reading(port, role) +=
			(int64_t)(counter->unit ? bytes / (uint64_t)counter->unit : packets);
}

static void count(int port, enum counter_role role, uint64_t packets)
{
	count_bytes(port, role, packets, packets * PACKET_BYTES);
}

void count_packets(int from, int to, uint64_t packets, bool is_rdma)
{
	count(from, ROLE_ACTIVITY, is_rdma ? packets : 0);
	count(from, ROLE_ACTIVITY_PACKETS, is_rdma ? packets : 0);
	count(to, ROLE_TAKEN_IN, is_rdma ? packets : 0);
	count(to, ROLE_TAKEN_IN_PACKETS, is_rdma ? packets : 0);
	/* The host's counters stand with each port. */
	for (int n = 0; n < (int)snap.ports.count; n++) {
		count(n, ROLE_OTHER_UDP, from != to && !is_rdma ? packets : 0);
		if (from != to)
			count(n, ROLE_ARRIVALS,
			      !is_rdma || driver_of(port_at(to))->uses_host_udp ? packets : 0);
		else if (n == from || driver_of(port_at(n))->uses_host_tcp)
			count(n, ROLE_INSIDE, packets);
	}
	if (from == to)
		return;
	count(from, ROLE_WIRE_PACKETS, packets);
	count(from, ROLE_WIRE_SENT, packets);
	count(to, ROLE_WIRE_RECEIVED, packets);
}

static struct ip_endpoint endpoint_at(int port, uint32_t qp)
{
	return (struct ip_endpoint){ ip_of(text_format("fe80::%d", port + 1).text), (uint16_t)qp };
}

struct record record_at(enum record_kind kind, int port)
{
	struct record record = { kind, OWN, OWN, .port = 1 };

	text_set(record.device, port_at(port)->device);
	return record;
}

void poll_once(struct resources *resources)
{
	static const struct resources nothing;

	ledger.sources.polls++;
	/* One list holds all, so it comes when each device has had its turn. */
	for (size_t n = snap.ports.count; n--;)
		tracker_dump(&tracker, &snap.ports.items[n],
			     resources && !n ? resources : &nothing);
	tracker_end_poll(&tracker);
}

struct made_end {
	int port;
	uint32_t qp, sent;
	enum cm_role role;
	bool only_reads;
};

static void record_end(enum record_kind kind, const struct made_end *own,
		       const struct made_end *far)
{
	struct ip_endpoint local = endpoint_at(own->port, own->qp),
			   remote = endpoint_at(far->port, far->qp);
	struct record record = record_at(kind, own->port);

	record.cm_role = own->role;
	record.qp_number = own->qp;
	record.remote_qp_number = far->qp;
	record.remote_lid = (uint16_t)lids[far->port];
	record.has_counts = true;
	record.only_reads = own->only_reads;
	record.sent = own->sent;
	record.received = far->sent;
	ip_to_sockaddr(&local.ip, htons(local.port), 0, &record.local);
	ip_to_sockaddr(&remote.ip, htons(remote.port), 0, &record.remote);
	tracker_record(&tracker, &record);
}

void add_own_qp(int port, bool only_reads, uint32_t count, uint32_t bytes)
{
	static const enum counter_role roles[] = { ROLE_ACTIVITY, ROLE_ACTIVITY_PACKETS,
						   ROLE_TAKEN_IN, ROLE_TAKEN_IN_PACKETS,
						   ROLE_INSIDE };
	struct made_end end = { port, 99, count * ((bytes + ROCE_MTU - 1) / ROCE_MTU) };
	/* Each read has one request besides, and each write one acknowledgement. */
	uint64_t packets = (uint64_t)end.sent + count;

	end.only_reads = only_reads;
	record_end(RECORD_CONNECTED, &end, &end);
	record_end(RECORD_CLOSED, &end, &end);
	for (size_t i = 0; i < ARRAY_SIZE(roles); i++)
		count_bytes(port, roles[i], packets,
			    packets * ROCE_BYTES + (uint64_t)count * bytes);
}

static void list_end(struct resources *resources, enum way way, int pid, const struct made_end *own,
		     const struct made_end *far)
{
	bool is_iwarp = port_at(own->port)->transport == TRANSPORT_IWARP;

	if (!is_iwarp)
		*cli_append(resources->qps) = (struct qp){
			port_at(own->port), QP_ROLE_CONNECTED, own->qp, far->qp, 1, pid
		};
	if (way == POLLED || is_iwarp)
		*cli_append(resources->cm_ids) = (struct cm_id){ port_at(own->port),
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
	struct tcp_socket socket = {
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

	tracker_socket(&tracker, &socket);
}

static void poll_connection(enum way way, int pid, const struct made_end ends[2])
{
	struct resources resources = { 0 };

	for (int side = 0; side < 2; side++) {
		list_end(&resources, way, pid, &ends[side], &ends[!side]);
		entry_at(ends[side].port)->pds_polled += pid == OWN;
		entry_at(ends[side].port)->pds_foreign += pid != OWN;
	}
	poll_once(&resources);
	if (resources.qps.count)
		resources.qps.items[1].receive_psn += ends[0].sent;
	poll_once(&resources);
	resources_free(&resources);
}

void add_connection(enum way way, int pid, int from, int to, uint32_t packets)
{
	/* The numbers come round again soon, as on siw. */
	uint32_t number = 16 + 2 * (serial++ % 5);
	struct made_end ends[2] = { { from, number, packets, CM_ROLE_CONNECTOR },
				    { to, number + 1, 0, CM_ROLE_ACCEPTOR } };

	if (way != RECORDED)
		poll_connection(way, pid, ends);
	for (int side = 0; side < 2; side++) {
		struct record pd = record_at(RECORD_PD, ends[side].port);

		entry_at(ends[side].port)->pds_made++;
		if (way != RECORDED)
			continue;
		tracker_record(&tracker, &pd);
		record_end(RECORD_CONNECTED, &ends[side], &ends[!side]);
	}
	for (int side = 0; side < 2; side++) {
		if (port_at(from)->transport == TRANSPORT_IWARP)
			close_socket(&ends[side], &ends[!side]);
		else if (way == RECORDED)
			record_end(RECORD_CLOSED, &ends[side], &ends[!side]);
	}
	for (int polls = way == RECORDED ? 0 : 2; polls; polls--)
		poll_once(NULL);

	/* Setting it up takes a packet each way. */
	count_packets(from, to, packets + 1, true);
	count_packets(to, from, 1, true);
}
