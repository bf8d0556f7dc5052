/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The rig as plain data, and look-ups in it. Every decision is a function of this. */
#ifndef RIG_SNAPSHOT_H
#define RIG_SNAPSHOT_H

#include "model/ip.h"

/* libfabric's settings, as this process has them. */

#define RIG_VERBS_PREFIX "FI_VERBS_"
#define RIG_RXM_PREFIX "FI_OFI_RXM_"

/* Lists are divided by spaces. A space within a value stands as "?". */
struct rig_environment {
	int libfabric_major, libfabric_minor; /* 0 where they are not known */
	char provider[1024];		      /* FI_PROVIDER */
	char variables[2048];		      /* NAME=VALUE for each one of verbs and ofi_rxm */
	char file[256];			      /* the libfabric.conf that was read, if any */
	char from_file[1024];		      /* the names whose values came from it */
};

#define RIG_NAME_SIZE 64
#define RIG_PORT_NAME_SIZE (RIG_NAME_SIZE + 16) /* "device:port" */
#define RIG_MAX_PORTS 256
#define RIG_UNLIMITED (-1)
#define RIG_ROCE_UDP_PORT 4791

enum rig_transport { RIG_ROCE, RIG_IWARP, RIG_INFINIBAND };

enum rig_port_state {
	RIG_PORT_DOWN,
	RIG_PORT_INIT, /* the link is up, and no subnet manager has activated it */
	RIG_PORT_ACTIVE,
};

/* Whether this user can open the device through libibverbs. */
enum rig_access { RIG_ACCESS_OK, RIG_ACCESS_NO_DRIVER, RIG_ACCESS_DENIED };

#define RIG_PRIORITIES 8
#define RIG_DSCPS 64

struct rig_flow_control {
	bool is_known; /* it is read for offloaded RoCE only */
	bool receives_pauses, sends_pauses;
	int lossless_priorities; /* of PFC, a bit for each */
	/* A digit for each DSCP, or '-' for one with no entry. Empty if the port trusts PCP. */
	char dscp_priorities[RIG_DSCPS + 1];
};

struct rig_port {
	char device[RIG_NAME_SIZE];
	int number;
	char name[RIG_PORT_NAME_SIZE]; /* the device, with ":number" where it has several ports */
	int device_index;
	int link; /* the netdev's index, or 0 */
	enum rig_transport transport;
	enum rig_port_state state;
	char bus_device[RIG_NAME_SIZE];
	char physical_function[RIG_NAME_SIZE]; /* set for a virtual function or a subfunction; its
						  own if hidden */
	char guid[RIG_NAME_SIZE];	       /* of an InfiniBand port, as 0x... */
	bool raw_ethernet;		       /* the device speaks no RDMA protocol */
	bool switchdev;			       /* and its ports are those of the card's switch */
	/* rig_observe() names the soft drivers, and rig_observe_details() the others. */
	char driver[RIG_NAME_SIZE];
	enum rig_access access; /* only the details show a missing driver */

	/* From rig_observe_details(). Numbers that are not known are 0, numa_node is -1. */
	char firmware[RIG_NAME_SIZE];
	char pcie_link[RIG_NAME_SIZE];
	char lag_port_select[RIG_NAME_SIZE];
	int numa_node;
	int speed_mbps;
	int max_cqe;
	bool cm_dead;
	struct rig_flow_control flow_control;
};

/* The IPv4 settings that decide whether a port answers this host's own addresses. */
struct rig_ipv4_conf {
	int accept_local;
	int rp_filter;
	int arp_filter;
	int arp_ignore;
};

/* Where a netdev's XDP programs run; the values are the kernel's. */
enum rig_xdp { RIG_XDP_NONE, RIG_XDP_DRIVER, RIG_XDP_GENERIC, RIG_XDP_OFFLOAD, RIG_XDP_SEVERAL };

struct rig_link {
	int index;
	char name[RIG_NAME_SIZE];
	char kind[RIG_NAME_SIZE];
	char mac[RIG_NAME_SIZE];
	int parent; /* the netdev that carries a VLAN, macvlan or the like */
	int master;
	int vlan;
	int mtu;
	bool up;
	bool carrier;
	bool ipv6;
	char switch_id[RIG_NAME_SIZE + 32];
	char switch_port[RIG_NAME_SIZE];
	char port_id[RIG_NAME_SIZE + 32]; /* the same for all partitions of a physical port */
	struct rig_ipv4_conf conf;
	bool no_arp;
	bool passthrough; /* a macvlan that takes all of its parent's frames */
	int64_t vrf_table;
	enum rig_xdp xdp;
	bool network_manager; /* from rig_observe_managers() */
};

/* A queueing discipline that can drop or hold up a port's frames. */
struct rig_qdisc {
	int link;
	char kind[RIG_NAME_SIZE];
	int64_t parent;
	bool has_filters, drops_all;
};

struct rig_process {
	int pid; /* 0 if there is none, or it cannot be seen */
	char name[RIG_NAME_SIZE];
};

/* A NIC's netdev in another network namespace, which has a name or else a process in it. */
struct rig_moved_link {
	char name[RIG_NAME_SIZE];
	char bus_device[RIG_NAME_SIZE];
	char netns[RIG_NAME_SIZE];
	struct rig_process process;
};

/* A program that listens by rdma_cm. */
struct rig_listener {
	char device[RIG_NAME_SIZE];
	int ip_port;
	struct rig_process process;
};

struct rig_addr {
	int link;
	struct rig_ip ip;
	int prefix;
	bool tentative;
	bool duplicate; /* it failed duplicate detection, and stays tentative */
};

enum rig_route_type { RIG_ROUTE_UNICAST, RIG_ROUTE_LOCAL, RIG_ROUTE_THROW, RIG_ROUTE_REJECT };

struct rig_route {
	struct rig_ip to; /* the any-address for a default route */
	int prefix;
	int64_t table;
	int64_t metric;
	int link;
	enum rig_route_type type;
	struct rig_ip source, gateway;
	int protocol;
};

enum rig_rule_action { RIG_RULE_LOOKUP, RIG_RULE_GOTO, RIG_RULE_NOP, RIG_RULE_REJECT };

struct rig_rule {
	int family;
	int64_t priority;
	enum rig_rule_action action;
	int64_t target; /* a table, or a priority to go to */
	struct rig_ip from, to;
	int from_prefix, to_prefix;
	char iif[RIG_NAME_SIZE], oif[RIG_NAME_SIZE];
	int shortest_prefix; /* routes with a shorter prefix are suppressed */
	bool invert;
	bool by_vrf;	      /* the table is that of the netdev's VRF */
	bool other_selectors; /* marks, ports, users and so on */
	int protocol;
};

struct rig_neighbour {
	int link;
	struct rig_ip ip;
	char mac[RIG_NAME_SIZE];
	bool permanent;
};

struct rig_gid {
	char port[RIG_PORT_NAME_SIZE];
	int index;
	struct rig_ip value;
	int link;
	bool roce_v2;
};

/* Two port names, as `fi_loopnic up` recorded them or the user gave them. */
struct rig_loop_names {
	char name[2][RIG_PORT_NAME_SIZE];
};

struct rig_host {
	struct rig_ipv4_conf all;
	bool bind_v6_only;
	bool record_unreadable;
	bool other_netns;   /* this is not the network namespace that the host booted with */
	bool rxe_listens;   /* in that other namespace, as it can from Linux 7.3 on */
	bool nodes_missing; /* from /dev/infiniband */

	/* From rig_observe_missing_ports(). */
	bool other_pidns;     /* so that process 1 is not the host's */
	bool exclusive_netns; /* each RDMA device shows in one namespace only */
	char hidden_devices[256];
	bool soft_module_loaded[RIG_IWARP + 1]; /* by transport */
	bool roce_port_taken; /* rxe is not loaded, and something has its UDP port */
	struct rig_process roce_port_holder;

	/* From rig_observe_details(). */
	char kernel[RIG_NAME_SIZE + 16];
	bool has_uverbs, has_rdma_cm, rdma_cm_denied;
	uint32_t firewall_generation; /* of nftables' rules; 0 if it is not known */
	bool iwpmd_running;
	char distribution[RIG_NAME_SIZE]; /* ID and ID_LIKE of os-release */
	bool lacks_soft_module[RIG_IWARP + 1], lacks_opensm;
	int64_t memlock; /* bytes, or RIG_UNLIMITED */
	int rxm_universe, rxm_queue_entries, rxm_buffer_size;

	/* From the tool, which knows libfabric. */
	bool provider_found;
	char provider_folder[256];
};

struct rig {
	struct rig_host host;
	struct rig_environment environment; /* from rig_observe_details() */
	RIG_LIST(struct rig_port) ports;    /* in natural name order */
	RIG_LIST(struct rig_link) links;    /* by index */
	RIG_LIST(struct rig_addr) addrs;
	RIG_LIST(struct rig_route) routes;
	RIG_LIST(struct rig_rule) rules; /* by priority within a family */
	RIG_LIST(struct rig_neighbour) neighbours;
	RIG_LIST(struct rig_gid) gids;
	RIG_LIST(struct rig_loop_names) recorded;
	RIG_LIST(struct rig_qdisc) qdiscs;
	RIG_LIST(struct rig_moved_link) moved_links; /* from rig_observe_missing_ports(), as root */
	RIG_LIST(struct rig_listener) listeners;     /* from rig_observe_details() */
};

void rig_free(struct rig *rig);
/* Sorts and names what was filled in. Look-ups need this done. */
void rig_index(struct rig *rig);

const char *rig_transport_name(enum rig_transport transport);
const char *rig_state_name(enum rig_port_state state);

/* Never NULL: an unknown index gives an empty link, whose index is 0. */
const struct rig_link *rig_link(const struct rig *rig, int index);
const struct rig_link *rig_link_named(const struct rig *rig, const char *name);
/* The netdev at the bottom of a stack of VLANs and macvlans. */
const struct rig_link *rig_link_root(const struct rig *rig, int index);
bool rig_has_mac(const struct rig *rig, const char *mac);
bool rig_link_is(const struct rig_link *link, const char *kind);
bool rig_link_is_bond(const struct rig_link *link);
/* The routing table of the VRF that the netdev is in, or 0. */
int64_t rig_vrf_table(const struct rig *rig, int index);
/* The bond that the port is, or is a member of, or NULL. */
const struct rig_link *rig_port_bond(const struct rig *rig, const struct rig_port *port);

/* Whether traffic of netdev @link leaves by @port: its own netdev, or one stacked on it. */
bool rig_port_carries(const struct rig *rig, const struct rig_port *port, int link);
const struct rig_port *rig_port_of_link(const struct rig *rig, int link);
const struct rig_port *rig_port_numbered(const struct rig *rig, const char *device, int number);
/* RDMA objects belong to a device, for which its first port stands. */
bool rig_port_leads_device(const struct rig *rig, const struct rig_port *port);
bool rig_port_is_uplink(const struct rig *rig, const struct rig_port *port);
bool rig_same_physical_port(const struct rig *rig, const struct rig_port *a,
			    const struct rig_port *b);
/* Sets a class that PFC makes lossless. Returns false if class 0 is lossless, or if none is. */
bool rig_lossless_class(const struct rig_port *port, size_t *tclass, size_t *sl);
/* "rxe0 (eth0)" */
struct rig_text rig_port_text(const struct rig *rig, const struct rig_port *port);

/* A link-local address can stand on several netdevs: @near is the one to prefer, or 0. */
const struct rig_addr *rig_find_addr(const struct rig *rig, const struct rig_ip *ip, int near);
/* Whether the port's GIDs are all of RoCE v1. */
bool rig_has_only_roce_v1(const struct rig *rig, const struct rig_port *port);
/* RoCE v1 takes the MAC to send to from the bits of a link-local GID, and asks no neighbour. */
bool rig_misleads_roce_v1(const struct rig *rig, const struct rig_port *port,
			  const struct rig_addr *addr);
/* The port's first address in one of @families, but for such a one, or NULL. */
const struct rig_addr *rig_port_addr(const struct rig *rig, const struct rig_port *port,
				     unsigned int families);
/* The port's GID for this address, RoCE v2 if there is a choice, or NULL. */
const struct rig_gid *rig_find_gid(const struct rig *rig, const struct rig_port *port,
				   const struct rig_addr *addr);

/* A loop by the names of its ports: "A,B", and the record of such lines. */

#define RIG_RECORD_PATH "/run/loopnic/loops"
#define RIG_RECORD_VERSION_LINE "loopnic-loops 1"
#define RIG_RECORD_MAX_SIZE (2 * RIG_MAX_PORTS * RIG_PORT_NAME_SIZE + 64)

enum rig_side { RIG_NO_SIDE = -1, RIG_SIDE_A, RIG_SIDE_B };

/* "A,B", with any spaces round the items. */
bool rig_parse_ports(const char *text, size_t length, struct rig_loop_names *names);
/* The number of names in a group, "A,B,C...", or 0 if @group is none. */
size_t rig_group_size(const char *group);
/* Two of a group's names, by their places in it. */
struct rig_loop_names rig_group_pair(const char *group, size_t a, size_t b);
/* Fills rig->recorded from the text of the record. Returns 0, -EINVAL or -ENOMEM. */
int rig_parse_record(const char *text, size_t length, struct rig *rig);

/* "rxe0,rxe1" */
struct rig_text rig_ports_text(const struct rig_port *a, const struct rig_port *b);
struct rig_text rig_names_text(const struct rig_loop_names *names);
/* "eth0,eth1" */
struct rig_text rig_netdevs_text(const struct rig *rig, const struct rig_port *a,
				 const struct rig_port *b);

/* The chains of nftables at which a packet to or from this host can be dropped. */

enum rig_chain_family { RIG_CHAIN_INET, RIG_CHAIN_IP, RIG_CHAIN_IP6, RIG_CHAIN_NETDEV };

struct rig_chain {
	enum rig_chain_family family;
	char table[RIG_NAME_SIZE], name[RIG_NAME_SIZE];
	char netdev[RIG_NAME_SIZE]; /* set if it is for that one alone */
	bool outgoing;
};

struct rig_firewall {
	bool known; /* only root can read it */
	RIG_LIST(struct rig_chain) chains;
};

#endif
