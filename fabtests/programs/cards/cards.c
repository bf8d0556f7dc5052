/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "cards.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define MLX5_RETRIES \
	{ "hw_counters", "out_of_sequence", GAPS_SEEN }, \
	{ "hw_counters", "packet_seq_err", GAPS_REPORTED }, \
	{ "hw_counters", "duplicate_request", DUPLICATES }
#define MLX4_RETRIES \
	{ "hw_counters", "rq_num_oos", GAPS_SEEN }, { "hw_counters", "sq_num_oos", GAPS_REPORTED }
#define MLX5_PORT \
	{ "ethtool", "tx_vport_rdma_unicast_bytes", RDMA_OUT }, \
	{ "ethtool", "rx_vport_rdma_unicast_bytes", RDMA_IN }, \
	{ "ethtool", "tx_vport_rdma_unicast_packets", RDMA_PACKETS_OUT }, \
	{ "ethtool", "rx_vport_rdma_unicast_packets", RDMA_PACKETS_IN }, \
	{ "ethtool", "tx_vport_broadcast_bytes", BROADCAST }, { "ethtool", "tx_vport_multicast_bytes" }, \
	{ "ethtool", "rx_crc_errors_phy" }
#define MLX_PHY { "ethtool", "tx_bytes_phy", WIRE_OUT, 4 }, { "ethtool", "rx_bytes_phy", WIRE_IN, 4 }
#define MLX5_LOOPS { "ethtool", "vport_loopback_bytes", LOOPED }
#define INFINIBAND_PORT \
	{ "counters", "port_xmit_data", RDMA_OUT, .unit = 4 }, \
	{ "counters", "port_rcv_data", RDMA_IN, .unit = 4 }, \
	{ "counters", "port_rcv_remote_physical_errors" }, { "counters", "symbol_error" }, \
	{ "counters", "link_downed" }

static const struct card cards[] = {
	{ "mlx5", "mlx5_core", .counters = { MLX_PHY, MLX5_PORT, MLX5_LOOPS, MLX5_RETRIES } },
	{ "mlx5-old", "mlx5_core", .counters = { MLX_PHY, MLX5_PORT, MLX5_RETRIES } },
	{ "mlx4", "mlx4_core", .counts_for_whole_device = true, .refresh_ms = 250,
	  .counters = { MLX_PHY, MLX4_RETRIES } },
	{ "irdma", "ice", .has_private_domain = true, .lacks_flow_control = true,
	  .counters = {
		{ "ethtool", "tx_bytes.nic", WIRE_OUT }, { "ethtool", "rx_bytes.nic", WIRE_IN },
		{ "hw_counters", "ip4OutOctets", RDMA_OUT, -14 }, { "hw_counters", "ip6OutOctets" },
		{ "hw_counters", "ip4InOctets", RDMA_IN, -14 }, { "hw_counters", "ip6InOctets" },
		{ "hw_counters", "ip4OutPkts", RDMA_PACKETS_OUT }, { "hw_counters", "ip6OutPkts" },
		{ "hw_counters", "ip4InPkts", RDMA_PACKETS_IN }, { "hw_counters", "ip6InPkts" },
		{ "hw_counters", "tcpRetransSegs", GAPS_REPORTED },
	  } },
	{ "bnxt", "bnxt_en", .refresh_ms = 1000,
	  .counters = {
		{ "ethtool", "tx_bytes", WIRE_OUT, 4 }, { "ethtool", "rx_bytes", WIRE_IN, 4 },
		{ "hw_counters", "tx_bytes", RDMA_OUT }, { "hw_counters", "rx_bytes", RDMA_IN },
		{ "hw_counters", "tx_pkts", RDMA_PACKETS_OUT }, { "hw_counters", "rx_pkts", RDMA_PACKETS_IN },
		MLX5_RETRIES,
	  } },
	{ "cxgb4", "cxgb4",
	  .counters = {
		{ "ethtool", "tx_octets_ok           ", WIRE_OUT },
		{ "ethtool", "rx_octets_ok           ", WIRE_IN },
		{ "hw_counters", "ip4RetransSegs" },
	  } },
	{ "ib-mlx5", "mlx5_core", .is_infiniband = true,
	  .counters = { INFINIBAND_PORT, MLX5_LOOPS, MLX5_RETRIES } },
	{ "ib", "mlx4_core", .is_infiniband = true, .lacks_netdev = true,
	  .counts_for_whole_device = true, .counters = { INFINIBAND_PORT, MLX4_RETRIES } },
	{ "other", "ionic",
	  .counters = {
		{ "ethtool", "frames_tx_bytes", WIRE_OUT }, { "ethtool", "frames_rx_bytes", WIRE_IN },
	  } },
	{ "blind", "ionic" },
	{ "vf", "mlx5_core", .is_virtual_function = true,
	  .counters = { MLX_PHY, MLX5_PORT, MLX5_LOOPS, MLX5_RETRIES } },
};
/* clang-format on */

const struct card *card_of(int port)
{
	const char *name = getenv(CARD_VARIABLE) ?: "";
	size_t length;

	if (port % 2 && strchr(name, ','))
		name = strchr(name, ',') + 1;
	length = strcspn(name, ",");
	for (size_t i = 0; i < sizeof(cards) / sizeof(*cards); i++)
		if (strlen(cards[i].name) == length && !strncmp(name, cards[i].name, length))
			return &cards[i];
	fputs("Set " CARD_VARIABLE " to one of the cards in fabtests/programs/cards/cards.c.\n",
	      stderr);
	exit(2);
}
