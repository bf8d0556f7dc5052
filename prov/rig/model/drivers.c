/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The table of drivers. Only the rows of rxe and siw have run; the others follow documentation. */
#include <string.h>

#include "rig/model/counters.h"

/* sysfs keeps hw_counters for 10 ms. */
#define SYSFS_REFRESH_MS 20

/* clang-format off */
#define NETDEV_ERRORS \
	{ RIG_NETDEV, "rx_errors" }, { RIG_NETDEV, "rx_crc_errors" }, { RIG_NETDEV, "tx_errors" }

/* irdma serves ice and i40e. Kernels differ in the name of its retransmissions. */
#define IRDMA_COUNTERS \
	[RIG_RDMA_TX] = { RIG_HW_COUNTERS, "ip4OutOctets" }, \
	[RIG_RDMA_TX_MORE] = { RIG_HW_COUNTERS, "ip6OutOctets" }, \
	[RIG_ERRORS] = NETDEV_ERRORS, \
	{ RIG_HW_COUNTERS, "tcpRetransSegs" }, { RIG_HW_COUNTERS, "RetransSegs" }

static const struct rig_driver drivers[] = {
	{
		.name = "rxe", .physical = true, .wire_unit = 1,
		.refresh_ms = SYSFS_REFRESH_MS, .surplus_percent = 1,
		.counter = {
			[RIG_WIRE_TX] = { RIG_NETDEV, "tx_bytes" },
			[RIG_WIRE_RX] = { RIG_NETDEV, "rx_bytes" },
			[RIG_WIRE_TX_PACKETS] = { RIG_NETDEV, "tx_packets" },
			[RIG_RDMA_TX] = { RIG_HW_COUNTERS, "sent_pkts" },
			[RIG_ERRORS] = { RIG_HW_COUNTERS, "out_of_seq_request" },
			{ RIG_HW_COUNTERS, "rcvd_seq_err" },
			{ RIG_HW_COUNTERS, "duplicate_request" },
			{ RIG_HW_COUNTERS, "completer_retry_err" },
			{ RIG_HW_COUNTERS, "retry_exceeded_err" },
			{ RIG_HW_COUNTERS, "send_err" },
			{ RIG_HW_COUNTERS, "link_downed" },
			{ RIG_NETDEV, "rx_errors" },
			{ RIG_NETDEV, "tx_errors" },
			{ RIG_HW_COUNTERS, "rcvd_rnr_err", .benign = true },
			{ RIG_HW_COUNTERS, "send_rnr_err", .benign = true },
		},
	}, {
		.name = "siw", .physical = true, .may_use_lo = true, .wire_unit = 1,
		.refresh_ms = SYSFS_REFRESH_MS,
		.counter = {
			[RIG_WIRE_TX] = { RIG_NETDEV, "tx_bytes" },
			[RIG_WIRE_RX] = { RIG_NETDEV, "rx_bytes" },
			[RIG_ERRORS] = { RIG_NETDEV, "rx_errors" },
			{ RIG_NETDEV, "tx_errors" },
			{ RIG_TCP, "TCPOFOQueue" },
			{ RIG_TCP, "TCPFastRetrans" },
			{ RIG_TCP, "TCPLossProbeRecovery" },
			/* A probe or a timeout also follows a peer that was merely slow. */
			{ RIG_TCP, "TCPLossProbes", .benign = true },
			{ RIG_TCP, "TCPTimeouts", .benign = true },
		},
	}, {
		.name = "mlx5_core", .physical = true, .wire_unit = 1,
		.refresh_ms = SYSFS_REFRESH_MS, .surplus_percent = 10,
		.counter = {
			[RIG_WIRE_TX] = { RIG_ETHTOOL, "tx_bytes_phy" },
			[RIG_WIRE_RX] = { RIG_ETHTOOL, "rx_bytes_phy" },
			[RIG_WIRE_TX_PAUSES] = { RIG_ETHTOOL, "tx_pause_ctrl_phy" },
			[RIG_RDMA_TX] = { RIG_ETHTOOL, "tx_vport_rdma_unicast_bytes" },
			[RIG_ERRORS] = { RIG_ETHTOOL, "rx_crc_errors_phy" },
			{ RIG_ETHTOOL, "rx_symbol_err_phy" },
			{ RIG_ETHTOOL, "rx_discards_phy" },
			{ RIG_ETHTOOL, "link_down_events_phy" },
			{ RIG_HW_COUNTERS, "out_of_sequence" },
			{ RIG_HW_COUNTERS, "packet_seq_err" },
			{ RIG_HW_COUNTERS, "local_ack_timeout_err" },
			{ RIG_ETHTOOL, "rx_corrected_bits_phy", .benign = true },
			{ RIG_ETHTOOL, "rx_pause_ctrl_phy", .benign = true },
			{ RIG_ETHTOOL, "tx_pause_ctrl_phy", .benign = true },
			{ RIG_HW_COUNTERS, "rnr_nak_retry_err", .benign = true },
		},
	}, {
		/* Its RDMA count leaves the Ethernet header out, which is much of an ACK. */
		.name = "ice", .wire_unit = 1, .refresh_ms = 1100, .surplus_percent = 60,
		.counter = {
			[RIG_WIRE_TX] = { RIG_ETHTOOL, "tx_bytes.nic" },
			[RIG_WIRE_RX] = { RIG_ETHTOOL, "rx_bytes.nic" },
			IRDMA_COUNTERS,
		},
	}, {
		.name = "i40e", .wire_unit = 1, .refresh_ms = 1100, .surplus_percent = 60,
		.counter = {
			[RIG_WIRE_TX] = { RIG_ETHTOOL, "port.tx_bytes" },
			[RIG_WIRE_RX] = { RIG_ETHTOOL, "port.rx_bytes" },
			IRDMA_COUNTERS,
		},
	}, {
		.name = "bnxt_en", .wire_unit = 1, .refresh_ms = 1100, .surplus_percent = 60,
		.counter = {
			[RIG_WIRE_TX] = { RIG_ETHTOOL, "tx_bytes" },
			[RIG_WIRE_RX] = { RIG_ETHTOOL, "rx_bytes" },
			[RIG_RDMA_TX] = { RIG_HW_COUNTERS, "tx_bytes" },
			[RIG_ERRORS] = NETDEV_ERRORS,
			{ RIG_HW_COUNTERS, "to_retransmits" },
			{ RIG_HW_COUNTERS, "seq_err_naks_rcvd" },
			{ RIG_HW_COUNTERS, "oos_drop_count" },
			{ RIG_HW_COUNTERS, "rnr_naks_rcvd", .benign = true },
		},
	}, {
		/* Its RDMA counters are the adapter's, not a port's. */
		.name = "cxgb4", .wire_unit = 1, .refresh_ms = SYSFS_REFRESH_MS,
		.counter = {
			[RIG_WIRE_TX] = { RIG_ETHTOOL, "tx_octets_ok" },
			[RIG_WIRE_RX] = { RIG_ETHTOOL, "rx_octets_ok" },
			[RIG_ERRORS] = NETDEV_ERRORS,
		},
	},
};

/* These may count looped traffic too. */
static const struct rig_driver infiniband = {
	.name = "infiniband", .wire_unit = 4, .refresh_ms = SYSFS_REFRESH_MS,
	.counter = {
		[RIG_WIRE_TX] = { RIG_PORT_COUNTERS, "port_xmit_data", .bits = 32 },
		[RIG_WIRE_RX] = { RIG_PORT_COUNTERS, "port_rcv_data", .bits = 32 },
		[RIG_ERRORS] = { RIG_PORT_COUNTERS, "symbol_error", .bits = 16 },
		{ RIG_PORT_COUNTERS, "port_rcv_errors", .bits = 16 },
		{ RIG_PORT_COUNTERS, "port_xmit_discards", .bits = 16 },
		{ RIG_PORT_COUNTERS, "link_error_recovery", .bits = 8 },
		{ RIG_PORT_COUNTERS, "link_downed", .bits = 8 },
		{ RIG_PORT_COUNTERS, "port_xmit_wait", .benign = true, .bits = 32 },
	},
};
/* clang-format on */

const struct rig_driver *rig_driver_of(const struct rig_port *port)
{
	static const struct rig_driver unknown = { .name = "unknown" };

	if (*port->physical_function)
		return &unknown;
	if (port->transport == RIG_INFINIBAND)
		return &infiniband;
	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		if (!strcmp(drivers[i].name, port->driver))
			return &drivers[i];
	return &unknown;
}

/* Where a card has a wider counter, it passes this value. A wrap cannot be told from a reset. */
static bool is_saturated(const struct rig_counter *counter, uint64_t value)
{
	return counter->bits && value == (UINT64_C(1) << counter->bits) - 1;
}

struct rig_sample rig_sample_rise(const struct rig_driver *driver, const struct rig_sample *before,
				  const struct rig_sample *after)
{
	struct rig_sample rise = { 0 };

	for (int i = 0; i < RIG_COUNTER_SLOTS; i++) {
		const struct rig_count *from = &before->slot[i], *to = &after->slot[i];
		uint64_t unit = i <= RIG_WIRE_RX ? (uint64_t)driver->wire_unit : 1;

		if (from->known && to->known && to->value >= from->value &&
		    !is_saturated(&driver->counter[i], to->value))
			rise.slot[i] = (struct rig_count){ true, (to->value - from->value) * unit };
	}
	return rise;
}
