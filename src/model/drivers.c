/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The table of drivers. Only the rows of rxe and siw have run; the others follow their source. */
#include <rdma/ib_user_ioctl_verbs.h>
#include <string.h>

#include "model/drivers.h"

/* sysfs keeps hw_counters for 10 ms. */
#define SYSFS_REFRESH_MS 20

/* clang-format off */
#define RXE \
	.name = "rxe", .psns_move = true, .numbers_qps_in_order = true, \
	.uses_host_udp = true, .own_netdev_only = true, \
	.dies_on_flap = true, .module = "rdma_rxe", .uverbs_id = RDMA_DRIVER_RXE, .transport = TRANSPORT_ROCE
#define SIW \
	.name = "siw", .uses_host_tcp = true, \
	.module = "siw", .uverbs_id = RDMA_DRIVER_SIW, .transport = TRANSPORT_IWARP
#define CARD(driver) .name = (driver), .offloaded = true
#define MLX5 CARD("mlx5_core"), .psns_move = true
#define MLX4 CARD("mlx4_core"), .psns_move = true, .needs_static_arp = true
/* hns and vmw_pvrdma are among these. */
#define OTHER_CARD CARD(""), .needs_static_arp = true
#define BNXT CARD("bnxt_en"), .psns_move = true

#define WIRE_BYTES(source, sent, received) \
	{ ROLE_WIRE_SENT, source, sent, 1 }, { ROLE_WIRE_RECEIVED, source, received, 1 }
#define RDMA_PACKETS(source, sent, received) \
	{ ROLE_ACTIVITY_PACKETS, source, sent }, { ROLE_TAKEN_IN_PACKETS, source, received }

#define ERROR(class, source, name) { ROLE_ERROR, source, name, .error_class = (class) }
#define FLAPS(source, name) { ROLE_ERROR, source, name, .error_class = CLASS_CABLE, .counts_flaps = true }
#define TCP_RETRIES(name) { ROLE_ERROR, SOURCE_HW_COUNTERS, name, .error_class = CLASS_RETRY, .is_iwarps = true }
#define BENIGN(class, source, name) { ROLE_BENIGN, source, name, .error_class = (class) }

/* Any Ethernet driver may have these. What FEC corrects has cost no packet. */
#define LANE(number) BENIGN(CLASS_CABLE, SOURCE_LINK, COUNTER_FEC_LANE #number)
#define LINK_COUNTERS \
	FLAPS(SOURCE_LINK, COUNTER_FLAPS), \
	ERROR(CLASS_CABLE, SOURCE_LINK, COUNTER_FEC_UNCORRECTED), \
	BENIGN(CLASS_CABLE, SOURCE_LINK, COUNTER_FEC_CORRECTED), \
	BENIGN(CLASS_CABLE, SOURCE_LINK, COUNTER_FEC_CORRECTED_BITS), \
	LANE(0), LANE(1), LANE(2), LANE(3), LANE(4), LANE(5), LANE(6), LANE(7)

#define NETDEV_ERRORS \
	ERROR(CLASS_CABLE, SOURCE_NETDEV, "rx_errors"), \
	ERROR(CLASS_CABLE, SOURCE_NETDEV, "rx_crc_errors"), \
	ERROR(CLASS_HOST_DROP, SOURCE_NETDEV, "tx_errors")

/* Broadcom's own driver uses these names too. */
#define MLX5_RETRIES \
	ERROR(CLASS_RETRY, SOURCE_HW_COUNTERS, "out_of_sequence"), \
	ERROR(CLASS_RETRY, SOURCE_HW_COUNTERS, "packet_seq_err"), \
	ERROR(CLASS_RETRY, SOURCE_HW_COUNTERS, "implied_nak_seq_err"), \
	ERROR(CLASS_TIMEOUT, SOURCE_HW_COUNTERS, "local_ack_timeout_err"), \
	ERROR(CLASS_RETRY, SOURCE_HW_COUNTERS, "duplicate_request"), \
	ERROR(CLASS_RETRY, SOURCE_HW_COUNTERS, "roce_adp_retrans"), \
	BENIGN(CLASS_HOST_DROP, SOURCE_HW_COUNTERS, "rnr_nak_retry_err")

#define MLX4_RETRIES \
	ERROR(CLASS_RETRY, SOURCE_HW_COUNTERS, "rq_num_oos"), \
	ERROR(CLASS_RETRY, SOURCE_HW_COUNTERS, "sq_num_oos"), \
	ERROR(CLASS_RETRY, SOURCE_HW_COUNTERS, "sq_num_tree"), \
	BENIGN(CLASS_HOST_DROP, SOURCE_HW_COUNTERS, "sq_num_rnr")

/* InfiniBand's own counters stop at the greatest value of so many bits. */
#define PORT_ERROR(class, name, width) { ROLE_ERROR, SOURCE_PORT_COUNTERS, name, .bits = (width), .error_class = (class) }

/* irdma serves ice and i40e. Kernels differ in the name of its retransmissions. */
#define IRDMA_COUNTERS \
	{ ROLE_ACTIVITY, SOURCE_HW_COUNTERS, "ip4OutOctets", 1 }, \
	{ ROLE_ACTIVITY, SOURCE_HW_COUNTERS, "ip6OutOctets", 1 }, \
	{ ROLE_TAKEN_IN, SOURCE_HW_COUNTERS, "ip4InOctets", 1 }, \
	{ ROLE_TAKEN_IN, SOURCE_HW_COUNTERS, "ip6InOctets", 1 }, \
	RDMA_PACKETS(SOURCE_HW_COUNTERS, "ip4OutPkts", "ip4InPkts"), \
	RDMA_PACKETS(SOURCE_HW_COUNTERS, "ip6OutPkts", "ip6InPkts"), \
	NETDEV_ERRORS, \
	ERROR(CLASS_HOST_DROP, SOURCE_HW_COUNTERS, "ip4InDiscards"), \
	ERROR(CLASS_HOST_DROP, SOURCE_HW_COUNTERS, "ip6InDiscards"), \
	TCP_RETRIES("tcpRetransSegs"), \
	TCP_RETRIES("RetransSegs")

static const struct driver drivers[] = {
	{ OTHER_CARD,
		.refresh_ms = SYSFS_REFRESH_MS,
		.counters = {
			NETDEV_ERRORS,
			ERROR(CLASS_CONGESTION, SOURCE_NETDEV, "rx_fifo_errors"),
			ERROR(CLASS_HOST_DROP, SOURCE_NETDEV, "rx_missed_errors"),
			LINK_COUNTERS,
		},
	},
	{ RXE,
		.physical = true, .refresh_ms = SYSFS_REFRESH_MS, .surplus_percent = 1,
		.counters = {
			WIRE_BYTES(SOURCE_NETDEV, "tx_bytes", "rx_bytes"),
			{ ROLE_WIRE_PACKETS, SOURCE_NETDEV, "tx_packets" },
			{ ROLE_ACTIVITY, SOURCE_HW_COUNTERS, "sent_pkts" },
			{ ROLE_TAKEN_IN, SOURCE_HW_COUNTERS, "rcvd_pkts" },
			/* A packet that rxe turns round never meets the host's UDP. */
			{ ROLE_ARRIVALS, SOURCE_UDP, "InDatagrams" },
			{ ROLE_ARRIVALS, SOURCE_UDP6, "Udp6InDatagrams" },
			/* rxe builds its own UDP headers, so only sockets count here. */
			{ ROLE_OTHER_UDP, SOURCE_UDP, "OutDatagrams" },
			{ ROLE_OTHER_UDP, SOURCE_UDP6, "Udp6OutDatagrams" },
			{ ROLE_OTHER_NETDEVS, SOURCE_OTHER_LINKS, "rx_packets" },
			ERROR(CLASS_RETRY, SOURCE_HW_COUNTERS, "out_of_seq_request"),
			ERROR(CLASS_RETRY, SOURCE_HW_COUNTERS, "rcvd_seq_err"),
			ERROR(CLASS_RETRY, SOURCE_HW_COUNTERS, "duplicate_request"),
			ERROR(CLASS_RETRY, SOURCE_HW_COUNTERS, "completer_retry_err"),
			ERROR(CLASS_RETRY, SOURCE_HW_COUNTERS, "retry_exceeded_err"),
			ERROR(CLASS_HOST_DROP, SOURCE_HW_COUNTERS, "send_err"),
			FLAPS(SOURCE_HW_COUNTERS, "link_downed"),
			ERROR(CLASS_CABLE, SOURCE_NETDEV, "rx_errors"),
			ERROR(CLASS_HOST_DROP, SOURCE_NETDEV, "tx_errors"),
			BENIGN(CLASS_HOST_DROP, SOURCE_HW_COUNTERS, "rcvd_rnr_err"),
			BENIGN(CLASS_HOST_DROP, SOURCE_HW_COUNTERS, "send_rnr_err"),
			LINK_COUNTERS,
		},
	},
	{ SIW,
		.physical = true, .refresh_ms = SYSFS_REFRESH_MS,
		.counters = {
			WIRE_BYTES(SOURCE_NETDEV, "tx_bytes", "rx_bytes"),
			{ ROLE_INSIDE, SOURCE_LO, "tx_packets" },
			ERROR(CLASS_CABLE, SOURCE_NETDEV, "rx_errors"),
			ERROR(CLASS_HOST_DROP, SOURCE_NETDEV, "tx_errors"),
			ERROR(CLASS_CABLE, SOURCE_TCP_MIB, "InCsumErrors"),
			ERROR(CLASS_RETRY, SOURCE_TCP, "TCPOFOQueue"),
			ERROR(CLASS_RETRY, SOURCE_TCP, "TCPFastRetrans"),
			ERROR(CLASS_RETRY, SOURCE_TCP, "TCPLossProbeRecovery"),
			/* A probe or a timeout also follows a peer that was merely slow. */
			BENIGN(CLASS_RETRY, SOURCE_TCP, "TCPLossProbes"),
			BENIGN(CLASS_RETRY, SOURCE_TCP, "TCPTimeouts"),
			LINK_COUNTERS,
		},
	},
	{ MLX5,
		.physical = true, .refresh_ms = SYSFS_REFRESH_MS, .surplus_percent = 10,
		.counters = {
			WIRE_BYTES(SOURCE_ETHTOOL, "tx_bytes_phy", "rx_bytes_phy"),
			{ ROLE_WIRE_PAUSES, SOURCE_ETHTOOL, "tx_pause_ctrl_phy" },
			{ ROLE_ACTIVITY, SOURCE_ETHTOOL, "tx_vport_rdma_unicast_bytes", 1 },
			{ ROLE_TAKEN_IN, SOURCE_ETHTOOL, "rx_vport_rdma_unicast_bytes", 1 },
			RDMA_PACKETS(SOURCE_ETHTOOL, "tx_vport_rdma_unicast_packets", "rx_vport_rdma_unicast_packets"),
			{ ROLE_INSIDE, SOURCE_ETHTOOL, "vport_loopback_bytes", 1 },
			/* Two open contexts turn on the loopback of such frames, as of an ARP request. */
			{ ROLE_BROADCASTS, SOURCE_ETHTOOL, "tx_vport_broadcast_bytes", 1 },
			{ ROLE_BROADCASTS, SOURCE_ETHTOOL, "tx_vport_multicast_bytes", 1 },
			ERROR(CLASS_CABLE, SOURCE_ETHTOOL, "rx_crc_errors_phy"),
			ERROR(CLASS_CABLE, SOURCE_ETHTOOL, "rx_symbol_err_phy"),
			ERROR(CLASS_CABLE, SOURCE_ETHTOOL, "rx_pcs_symbol_err_phy"),
			ERROR(CLASS_PATH, SOURCE_HW_COUNTERS, "rx_icrc_encapsulated"),
			ERROR(CLASS_CONGESTION, SOURCE_ETHTOOL, "rx_discards_phy"),
			ERROR(CLASS_CONGESTION, SOURCE_ETHTOOL, "tx_discards_phy"),
			ERROR(CLASS_HOST_DROP, SOURCE_ETHTOOL, "outbound_pci_buffer_overflow"),
			FLAPS(SOURCE_ETHTOOL, "link_down_events_phy"),
			MLX5_RETRIES,
			BENIGN(CLASS_CABLE, SOURCE_ETHTOOL, "rx_corrected_bits_phy"),
			/* With RS FEC it gives its lanes here only. */
			BENIGN(CLASS_CABLE, SOURCE_ETHTOOL, "rx_err_lane_0_phy"),
			BENIGN(CLASS_CABLE, SOURCE_ETHTOOL, "rx_err_lane_1_phy"),
			BENIGN(CLASS_CABLE, SOURCE_ETHTOOL, "rx_err_lane_2_phy"),
			BENIGN(CLASS_CABLE, SOURCE_ETHTOOL, "rx_err_lane_3_phy"),
			BENIGN(CLASS_CONGESTION, SOURCE_ETHTOOL, "rx_pause_ctrl_phy"),
			BENIGN(CLASS_CONGESTION, SOURCE_ETHTOOL, "tx_pause_ctrl_phy"),
			BENIGN(CLASS_HOST_DROP, SOURCE_ETHTOOL, "outbound_pci_stalled_rd_events"),
			BENIGN(CLASS_HOST_DROP, SOURCE_ETHTOOL, "outbound_pci_stalled_wr_events"),
			LINK_COUNTERS,
		},
	},
	/* The driver asks the card for these four times a second. */
	{ MLX4,
		.refresh_ms = 300,
		.counters = {
			WIRE_BYTES(SOURCE_ETHTOOL, "tx_bytes_phy", "rx_bytes_phy"),
			NETDEV_ERRORS,
			ERROR(CLASS_CONGESTION, SOURCE_NETDEV, "rx_fifo_errors"),
			MLX4_RETRIES,
			LINK_COUNTERS,
		},
	},
	/* irdma's count leaves the Ethernet header out, which is much of an ACK. */
	{ CARD("ice"),
		.refresh_ms = SYSFS_REFRESH_MS, .surplus_percent = 60,
		.counters = {
			WIRE_BYTES(SOURCE_ETHTOOL, "tx_bytes.nic", "rx_bytes.nic"),
			IRDMA_COUNTERS,
			ERROR(CLASS_CONGESTION, SOURCE_ETHTOOL, "rx_dropped.nic"),
			LINK_COUNTERS,
		},
	},
	{ CARD("i40e"),
		.refresh_ms = SYSFS_REFRESH_MS, .surplus_percent = 60,
		.counters = {
			WIRE_BYTES(SOURCE_ETHTOOL, "port.tx_bytes", "port.rx_bytes"),
			IRDMA_COUNTERS,
			ERROR(CLASS_CONGESTION, SOURCE_ETHTOOL, "port.rx_discards"),
			/* Its name in older kernels. */
			ERROR(CLASS_CONGESTION, SOURCE_ETHTOOL, "port.rx_dropped"),
			LINK_COUNTERS,
		},
	},
	{ BNXT,
		.refresh_ms = 1100, .surplus_percent = 60,
		.counters = {
			WIRE_BYTES(SOURCE_ETHTOOL, "tx_bytes", "rx_bytes"),
			{ ROLE_ACTIVITY, SOURCE_HW_COUNTERS, "tx_bytes", 1 },
			{ ROLE_TAKEN_IN, SOURCE_HW_COUNTERS, "rx_bytes", 1 },
			RDMA_PACKETS(SOURCE_HW_COUNTERS, "tx_pkts", "rx_pkts"),
			NETDEV_ERRORS,
			ERROR(CLASS_CABLE, SOURCE_ETHTOOL, "rx_pcs_symbol_err"),
			ERROR(CLASS_CONGESTION, SOURCE_ETHTOOL, "rx_stat_discard"),
			ERROR(CLASS_HOST_DROP, SOURCE_HW_COUNTERS, "rx_roce_discards"),
			ERROR(CLASS_TIMEOUT, SOURCE_HW_COUNTERS, "to_retransmits"),
			ERROR(CLASS_RETRY, SOURCE_HW_COUNTERS, "seq_err_naks_rcvd"),
			ERROR(CLASS_RETRY, SOURCE_HW_COUNTERS, "oos_drop_count"),
			BENIGN(CLASS_HOST_DROP, SOURCE_HW_COUNTERS, "rnr_naks_rcvd"),
			MLX5_RETRIES,
			LINK_COUNTERS,
		},
	},
	/* Its RDMA counters are the adapter's, not a port's. */
	{ CARD("cxgb4"),
		.refresh_ms = SYSFS_REFRESH_MS,
		.counters = {
			WIRE_BYTES(SOURCE_ETHTOOL, "tx_octets_ok", "rx_octets_ok"),
			NETDEV_ERRORS,
			/* Not the netdev's rx_dropped, which has unknown protocols such as LLDP. */
			ERROR(CLASS_CONGESTION, SOURCE_ETHTOOL, "rx_bg0_frames_dropped"),
			ERROR(CLASS_CONGESTION, SOURCE_ETHTOOL, "rx_bg1_frames_dropped"),
			ERROR(CLASS_CONGESTION, SOURCE_ETHTOOL, "rx_bg2_frames_dropped"),
			ERROR(CLASS_CONGESTION, SOURCE_ETHTOOL, "rx_bg3_frames_dropped"),
			TCP_RETRIES("ip4RetransSegs"),
			TCP_RETRIES("ip6RetransSegs"),
			LINK_COUNTERS,
		},
	},
};

/* A virtual function, or a soft device on one, has its driver's traits and none of its counters. */
static const struct driver virtual_functions[] = {
	{ OTHER_CARD, .refresh_ms = SYSFS_REFRESH_MS },
	{ RXE, .refresh_ms = SYSFS_REFRESH_MS },
	{ SIW, .refresh_ms = SYSFS_REFRESH_MS },
	{ MLX5, .refresh_ms = SYSFS_REFRESH_MS },
	{ MLX4, .refresh_ms = SYSFS_REFRESH_MS },
	{ BNXT, .refresh_ms = SYSFS_REFRESH_MS },
};

/* For mlx4, mlx5 and rdmavt alike. These counters may count looped traffic too. */
static const struct driver infiniband = {
	CARD(""), .psns_move = true, .refresh_ms = SYSFS_REFRESH_MS,
	.counters = {
		{ ROLE_WIRE_SENT, SOURCE_PORT_COUNTERS, "port_xmit_data", 4, 32 },
		{ ROLE_WIRE_RECEIVED, SOURCE_PORT_COUNTERS, "port_rcv_data", 4, 32 },
		/* mlx5's IPoIB netdev has it. */
		{ ROLE_INSIDE, SOURCE_ETHTOOL, "vport_loopback_bytes", 1 },
		PORT_ERROR(CLASS_CABLE, "symbol_error", 16),
		PORT_ERROR(CLASS_CABLE, "port_rcv_errors", 16),
		PORT_ERROR(CLASS_PATH, "port_rcv_remote_physical_errors", 16),
		PORT_ERROR(CLASS_CABLE, "local_link_integrity_errors", 4),
		PORT_ERROR(CLASS_CONGESTION, "excessive_buffer_overrun_errors", 4),
		PORT_ERROR(CLASS_CONGESTION, "port_xmit_discards", 16),
		{ ROLE_ERROR, SOURCE_PORT_COUNTERS, "link_error_recovery", .bits = 8, .error_class = CLASS_CABLE, .counts_flaps = true },
		{ ROLE_ERROR, SOURCE_PORT_COUNTERS, "link_downed", .bits = 8, .error_class = CLASS_CABLE, .counts_flaps = true },
		{ ROLE_BENIGN, SOURCE_PORT_COUNTERS, "port_xmit_wait", .bits = 32, .error_class = CLASS_CONGESTION },
		MLX4_RETRIES,
		MLX5_RETRIES,
	},
};
/* clang-format on */

/* The first row of a table stands for every driver that has none. */
static const struct driver *find_row(const struct driver *rows, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(rows[i].name, name))
			return &rows[i];
	return rows;
}

const struct driver *driver_of(const struct port *port)
{
	if (*port->physical_function)
		return find_row(virtual_functions, ARRAY_SIZE(virtual_functions), port->driver);
	if (port->transport == TRANSPORT_INFINIBAND)
		return &infiniband;
	return find_row(drivers, ARRAY_SIZE(drivers), port->driver);
}

const struct driver *soft_driver_for(enum transport transport)
{
	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		if (drivers[i].module && drivers[i].transport == transport)
			return &drivers[i];
	return NULL;
}

const struct driver *soft_driver_named(const char *name)
{
	const struct driver *driver = find_row(drivers, ARRAY_SIZE(drivers), name);

	return driver->module ? driver : NULL;
}

bool port_has_wire(const struct snapshot *snap, const struct port *port)
{
	const char *kind = link_root(snap, port->link)->kind;

	return !*port->physical_function && (!*kind || !strcmp(kind, "ipoib"));
}
