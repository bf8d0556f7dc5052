/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The table of drivers. Only the rows of rxe and siw have run; the others follow documentation. */
#include <string.h>

#include "rig/model/counters.h"

/* sysfs keeps hw_counters for 10 ms. */
#define SYSFS_REFRESH_MS 20

/* clang-format off */
#define WIRE_BYTES(source, sent, received) \
	{ RIG_WIRE_SENT, source, sent, 1 }, { RIG_WIRE_RECEIVED, source, received, 1 }

#define NETDEV_ERRORS \
	{ RIG_ERROR, RIG_NETDEV, "rx_errors" }, \
	{ RIG_ERROR, RIG_NETDEV, "rx_crc_errors" }, \
	{ RIG_ERROR, RIG_NETDEV, "tx_errors" }

/* irdma serves ice and i40e. Kernels differ in the name of its retransmissions. */
#define IRDMA_COUNTERS \
	{ RIG_ACTIVITY, RIG_HW_COUNTERS, "ip4OutOctets", 1 }, \
	{ RIG_ACTIVITY, RIG_HW_COUNTERS, "ip6OutOctets", 1 }, \
	NETDEV_ERRORS, \
	{ RIG_ERROR, RIG_HW_COUNTERS, "tcpRetransSegs" }, \
	{ RIG_ERROR, RIG_HW_COUNTERS, "RetransSegs" }

static const struct {
	const char *name;
	struct rig_driver driver;
} drivers[] = {
	{ "rxe", {
		.physical = true, .refresh_ms = SYSFS_REFRESH_MS, .surplus_percent = 1,
		.counters = {
			WIRE_BYTES(RIG_NETDEV, "tx_bytes", "rx_bytes"),
			{ RIG_WIRE_PACKETS, RIG_NETDEV, "tx_packets" },
			{ RIG_ACTIVITY, RIG_HW_COUNTERS, "sent_pkts" },
			{ RIG_TAKEN_IN, RIG_HW_COUNTERS, "rcvd_pkts" },
			/* A packet that rxe turns round never meets the host's UDP. */
			{ RIG_ARRIVALS, RIG_UDP, "InDatagrams" },
			{ RIG_ARRIVALS, RIG_UDP6, "Udp6InDatagrams" },
			{ RIG_ERROR, RIG_HW_COUNTERS, "out_of_seq_request" },
			{ RIG_ERROR, RIG_HW_COUNTERS, "rcvd_seq_err" },
			{ RIG_ERROR, RIG_HW_COUNTERS, "duplicate_request" },
			{ RIG_ERROR, RIG_HW_COUNTERS, "completer_retry_err" },
			{ RIG_ERROR, RIG_HW_COUNTERS, "retry_exceeded_err" },
			{ RIG_ERROR, RIG_HW_COUNTERS, "send_err" },
			{ RIG_ERROR, RIG_HW_COUNTERS, "link_downed" },
			{ RIG_ERROR, RIG_NETDEV, "rx_errors" },
			{ RIG_ERROR, RIG_NETDEV, "tx_errors" },
			{ RIG_BENIGN, RIG_HW_COUNTERS, "rcvd_rnr_err" },
			{ RIG_BENIGN, RIG_HW_COUNTERS, "send_rnr_err" },
		},
	} },
	{ "siw", {
		.physical = true, .refresh_ms = SYSFS_REFRESH_MS,
		.counters = {
			WIRE_BYTES(RIG_NETDEV, "tx_bytes", "rx_bytes"),
			{ RIG_INSIDE, RIG_LO, "tx_packets" },
			{ RIG_ERROR, RIG_NETDEV, "rx_errors" },
			{ RIG_ERROR, RIG_NETDEV, "tx_errors" },
			{ RIG_ERROR, RIG_TCP, "TCPOFOQueue" },
			{ RIG_ERROR, RIG_TCP, "TCPFastRetrans" },
			{ RIG_ERROR, RIG_TCP, "TCPLossProbeRecovery" },
			/* A probe or a timeout also follows a peer that was merely slow. */
			{ RIG_BENIGN, RIG_TCP, "TCPLossProbes" },
			{ RIG_BENIGN, RIG_TCP, "TCPTimeouts" },
		},
	} },
	{ "mlx5_core", {
		.physical = true, .refresh_ms = SYSFS_REFRESH_MS, .surplus_percent = 10,
		.counters = {
			WIRE_BYTES(RIG_ETHTOOL, "tx_bytes_phy", "rx_bytes_phy"),
			{ RIG_WIRE_PAUSES, RIG_ETHTOOL, "tx_pause_ctrl_phy" },
			{ RIG_ACTIVITY, RIG_ETHTOOL, "tx_vport_rdma_unicast_bytes", 1 },
			{ RIG_INSIDE, RIG_ETHTOOL, "vport_loopback_bytes", 1 },
			{ RIG_ERROR, RIG_ETHTOOL, "rx_crc_errors_phy" },
			{ RIG_ERROR, RIG_ETHTOOL, "rx_symbol_err_phy" },
			{ RIG_ERROR, RIG_ETHTOOL, "rx_discards_phy" },
			{ RIG_ERROR, RIG_ETHTOOL, "link_down_events_phy" },
			{ RIG_ERROR, RIG_HW_COUNTERS, "out_of_sequence" },
			{ RIG_ERROR, RIG_HW_COUNTERS, "packet_seq_err" },
			{ RIG_ERROR, RIG_HW_COUNTERS, "local_ack_timeout_err" },
			{ RIG_BENIGN, RIG_ETHTOOL, "rx_corrected_bits_phy" },
			{ RIG_BENIGN, RIG_ETHTOOL, "rx_pause_ctrl_phy" },
			{ RIG_BENIGN, RIG_ETHTOOL, "tx_pause_ctrl_phy" },
			{ RIG_BENIGN, RIG_HW_COUNTERS, "rnr_nak_retry_err" },
		},
	} },
	/* The driver asks the card for these four times a second. */
	{ "mlx4_core", {
		.refresh_ms = 300,
		.counters = {
			WIRE_BYTES(RIG_ETHTOOL, "tx_bytes_phy", "rx_bytes_phy"),
			NETDEV_ERRORS,
			{ RIG_ERROR, RIG_HW_COUNTERS, "rq_num_oos" },
			{ RIG_ERROR, RIG_HW_COUNTERS, "sq_num_oos" },
			{ RIG_ERROR, RIG_HW_COUNTERS, "sq_num_tree" },
			{ RIG_BENIGN, RIG_HW_COUNTERS, "sq_num_rnr" },
		},
	} },
	/* irdma's count leaves the Ethernet header out, which is much of an ACK. */
	{ "ice", {
		.refresh_ms = SYSFS_REFRESH_MS, .surplus_percent = 60,
		.counters = { WIRE_BYTES(RIG_ETHTOOL, "tx_bytes.nic", "rx_bytes.nic"), IRDMA_COUNTERS },
	} },
	{ "i40e", {
		.refresh_ms = SYSFS_REFRESH_MS, .surplus_percent = 60,
		.counters = { WIRE_BYTES(RIG_ETHTOOL, "port.tx_bytes", "port.rx_bytes"), IRDMA_COUNTERS },
	} },
	{ "bnxt_en", {
		.refresh_ms = 1100, .surplus_percent = 60,
		.counters = {
			WIRE_BYTES(RIG_ETHTOOL, "tx_bytes", "rx_bytes"),
			{ RIG_ACTIVITY, RIG_HW_COUNTERS, "tx_bytes", 1 },
			NETDEV_ERRORS,
			{ RIG_ERROR, RIG_HW_COUNTERS, "to_retransmits" },
			{ RIG_ERROR, RIG_HW_COUNTERS, "seq_err_naks_rcvd" },
			{ RIG_ERROR, RIG_HW_COUNTERS, "oos_drop_count" },
			{ RIG_BENIGN, RIG_HW_COUNTERS, "rnr_naks_rcvd" },
		},
	} },
	/* Its RDMA counters are the adapter's, not a port's. */
	{ "cxgb4", {
		.refresh_ms = SYSFS_REFRESH_MS,
		.counters = { WIRE_BYTES(RIG_ETHTOOL, "tx_octets_ok", "rx_octets_ok"), NETDEV_ERRORS },
	} },
};

/* These may count looped traffic too. */
static const struct rig_driver infiniband = {
	.refresh_ms = SYSFS_REFRESH_MS,
	.counters = {
		{ RIG_WIRE_SENT, RIG_PORT_COUNTERS, "port_xmit_data", 4, 32 },
		{ RIG_WIRE_RECEIVED, RIG_PORT_COUNTERS, "port_rcv_data", 4, 32 },
		{ RIG_ERROR, RIG_PORT_COUNTERS, "symbol_error", .bits = 16 },
		{ RIG_ERROR, RIG_PORT_COUNTERS, "port_rcv_errors", .bits = 16 },
		{ RIG_ERROR, RIG_PORT_COUNTERS, "port_xmit_discards", .bits = 16 },
		{ RIG_ERROR, RIG_PORT_COUNTERS, "link_error_recovery", .bits = 8 },
		{ RIG_ERROR, RIG_PORT_COUNTERS, "link_downed", .bits = 8 },
		{ RIG_BENIGN, RIG_PORT_COUNTERS, "port_xmit_wait", .bits = 32 },
	},
};
/* clang-format on */

const struct rig_driver *rig_driver_of(const struct rig_port *port)
{
	static const struct rig_driver unknown = { .refresh_ms = SYSFS_REFRESH_MS };

	if (*port->physical_function)
		return &unknown;
	if (port->transport == RIG_INFINIBAND)
		return &infiniband;
	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		if (!strcmp(drivers[i].name, port->driver))
			return &drivers[i].driver;
	return &unknown;
}

bool rig_port_uses_host_tcp(const struct rig_port *port)
{
	return !strcmp(port->driver, "siw");
}

bool rig_port_has_wire(const struct rig *rig, const struct rig_port *port)
{
	const char *kind = rig_link_root(rig, port->link)->kind;

	return !*port->physical_function && (!*kind || !strcmp(kind, "ipoib"));
}
