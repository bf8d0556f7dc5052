/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The snapshot as plain data, and look-ups in it. Every decision is a function of this. */
#ifndef MODEL_SNAPSHOT_H
#define MODEL_SNAPSHOT_H

#include "model/ip.h"

/* libfabric's settings, as this process has them. */

#define VERBS_PREFIX "FI_VERBS_"
#define RXM_PREFIX "FI_OFI_RXM_"

/* Lists are divided by spaces. A space within a value stands as "?". */
struct environment {
	int libfabric_major, libfabric_minor; /* 0 where they are not known */
	char provider[1024];		      /* FI_PROVIDER */
	char variables[2048];		      /* NAME=VALUE for each one of verbs and ofi_rxm */
	char file[256];			      /* the libfabric.conf that was read, if any */
	char from_file[1024];		      /* the names whose values came from it */
};

#define NAME_SIZE 64
#define PORT_NAME_SIZE (NAME_SIZE + 16) /* "device:port" */
#define MAX_PORTS 256
#define UNLIMITED (-1)
#define ROCE_UDP_PORT 4791

enum transport { TRANSPORT_ROCE, TRANSPORT_IWARP, TRANSPORT_INFINIBAND };

enum port_state {
	STATE_DOWN,
	STATE_INIT, /* the link is up, and no subnet manager has activated it */
	STATE_ACTIVE,
};

/* Whether this user can open the device through libibverbs. */
enum device_access { ACCESS_OK, ACCESS_NO_DRIVER, ACCESS_DENIED };

#define PFC_PRIORITIES 8
#define DSCP_VALUES 64

struct flow_control {
	bool is_known; /* it is read for offloaded RoCE only */
	bool receives_pauses, sends_pauses;
	int lossless_priorities; /* of PFC, a bit for each */
	/* A digit for each DSCP, or '-' for one with no entry. Empty if the port trusts PCP. */
	char dscp_priorities[DSCP_VALUES + 1];
};

struct port {
	char device[NAME_SIZE];
	int number;
	char name[PORT_NAME_SIZE]; /* the device, with ":number" where it has several ports */
	int device_index;
	int link; /* the netdev's index, or 0 */
	enum transport transport;
	enum port_state state;
	char bus_device[NAME_SIZE];
	char physical_function[NAME_SIZE]; /* set for a virtual function or a subfunction; its
						  own if hidden */
	char guid[NAME_SIZE];		   /* of an InfiniBand port, as 0x... */
	bool raw_ethernet;		   /* the device speaks no RDMA protocol */
	bool switchdev;			   /* and its ports are those of the card's switch */
	/* observe_snapshot() names the soft drivers, and observe_details() the others. */
	char driver[NAME_SIZE];
	enum device_access access; /* only the details show a missing driver */

	/* From observe_details(). Numbers that are not known are 0, numa_node is -1. */
	char firmware[NAME_SIZE];
	char pcie_link[NAME_SIZE];
	char lag_port_select[NAME_SIZE];
	int numa_node;
	int speed_mbps;
	int max_cqe;
	bool cm_dead;
	struct flow_control flow_control;
};

/* The IPv4 settings that decide whether a port answers this host's own addresses. */
struct ipv4_conf {
	int accept_local;
	int rp_filter;
	int arp_filter;
	int arp_ignore;
};

/* Where a netdev's XDP programs run; the values are the kernel's. */
enum xdp_mode {
	XDP_MODE_NONE,
	XDP_MODE_DRIVER,
	XDP_MODE_GENERIC,
	XDP_MODE_OFFLOAD,
	XDP_MODE_SEVERAL
};

struct link {
	int index;
	char name[NAME_SIZE];
	char kind[NAME_SIZE];
	char mac[NAME_SIZE];
	int parent; /* the netdev that carries a VLAN, macvlan or the like */
	int master;
	int vlan;
	int mtu;
	bool up;
	bool carrier;
	bool ipv6;
	char switch_id[NAME_SIZE + 32];
	char switch_port[NAME_SIZE];
	char port_id[NAME_SIZE + 32]; /* the same for all partitions of a physical port */
	struct ipv4_conf conf;
	bool no_arp;
	bool passthrough; /* a macvlan that takes all of its parent's frames */
	int64_t vrf_table;
	enum xdp_mode xdp;
	bool network_manager; /* from observe_managers() */
};

/* A queueing discipline that can drop or hold up a port's frames. */
struct qdisc {
	int link;
	char kind[NAME_SIZE];
	int64_t parent;
	bool has_filters, drops_all;
};

struct process {
	int pid; /* 0 if there is none, or it cannot be seen */
	char name[NAME_SIZE];
};

/* A NIC's netdev in another network namespace, which has a name or else a process in it. */
struct moved_link {
	char name[NAME_SIZE];
	char bus_device[NAME_SIZE];
	char netns[NAME_SIZE];
	struct process process;
};

/* A program that listens by rdma_cm. */
struct listener {
	char device[NAME_SIZE];
	int ip_port;
	struct process process;
};

struct link_addr {
	int link;
	struct ip_addr ip;
	int prefix;
	bool tentative;
	bool duplicate; /* it failed duplicate detection, and stays tentative */
};

enum route_type { ROUTE_UNICAST, ROUTE_LOCAL, ROUTE_THROW, ROUTE_REJECT };

struct route {
	struct ip_addr to; /* the any-address for a default route */
	int prefix;
	int64_t table;
	int64_t metric;
	int link;
	enum route_type type;
	struct ip_addr source, gateway;
	int protocol;
};

enum rule_action { RULE_LOOKUP, RULE_GOTO, RULE_NOP, RULE_REJECT };

struct rule {
	int family;
	int64_t priority;
	enum rule_action action;
	int64_t target; /* a table, or a priority to go to */
	struct ip_addr from, to;
	int from_prefix, to_prefix;
	char iif[NAME_SIZE], oif[NAME_SIZE];
	int shortest_prefix; /* routes with a shorter prefix are suppressed */
	bool invert;
	bool by_vrf;	      /* the table is that of the netdev's VRF */
	bool other_selectors; /* marks, ports, users and so on */
	int protocol;
};

struct neighbour {
	int link;
	struct ip_addr ip;
	char mac[NAME_SIZE];
	bool permanent;
};

struct gid {
	char port[PORT_NAME_SIZE];
	int index;
	struct ip_addr value;
	int link;
	bool roce_v2;
};

/* Two port names, as `fi_loopnic up` saved them or the user gave them. */
struct loop_names {
	char name[2][PORT_NAME_SIZE];
};

struct host {
	struct ipv4_conf all;
	bool bind_v6_only;
	bool saved_loops_unreadable;
	bool other_netns;   /* this is not the network namespace that the host booted with */
	bool rxe_listens;   /* in that other namespace, as it can from Linux 7.3 on */
	bool nodes_missing; /* from /dev/infiniband */

	/* From observe_missing_ports(). */
	bool other_pidns;     /* so that process 1 is not the host's */
	bool exclusive_netns; /* each RDMA device shows in one namespace only */
	char hidden_devices[256];
	bool soft_module_loaded[TRANSPORT_IWARP + 1]; /* by transport */
	bool roce_port_taken; /* rxe is not loaded, and something has its UDP port */
	struct process roce_port_holder;

	/* From observe_details(). */
	char kernel[NAME_SIZE + 16];
	bool has_uverbs, has_rdma_cm, rdma_cm_denied;
	uint32_t firewall_generation; /* of nftables' rules; 0 if it is not known */
	bool iwpmd_running;
	char distribution[NAME_SIZE]; /* ID and ID_LIKE of os-release */
	bool lacks_soft_module[TRANSPORT_IWARP + 1], lacks_opensm;
	int64_t memlock; /* bytes, or UNLIMITED */
	int rxm_universe, rxm_queue_entries, rxm_buffer_size;

	/* From the tool, which knows libfabric. */
	bool provider_found;
	char provider_folder[256];
};

struct snapshot {
	struct host host;
	struct environment environment; /* from observe_details() */
	LIST_OF(struct port) ports;	/* in natural name order */
	LIST_OF(struct link) links;	/* by index */
	LIST_OF(struct link_addr) addrs;
	LIST_OF(struct route) routes;
	LIST_OF(struct rule) rules; /* by priority within a family */
	LIST_OF(struct neighbour) neighbours;
	LIST_OF(struct gid) gids;
	LIST_OF(struct loop_names) saved_loops;
	LIST_OF(struct qdisc) qdiscs;
	LIST_OF(struct moved_link) moved_links; /* from observe_missing_ports(), as root */
	LIST_OF(struct listener) listeners;	/* from observe_details() */
};

void snapshot_free(struct snapshot *snap);
/* Sorts and names what was filled in. Look-ups need this done. */
void snapshot_index(struct snapshot *snap);

const char *transport_name(enum transport transport);
const char *port_state_name(enum port_state state);

/* Never NULL: an unknown index gives an empty link, whose index is 0. */
const struct link *link_by_index(const struct snapshot *snap, int index);
const struct link *link_named(const struct snapshot *snap, const char *name);
/* The netdev at the bottom of a stack of VLANs and macvlans. */
const struct link *link_root(const struct snapshot *snap, int index);
bool has_mac(const struct snapshot *snap, const char *mac);
bool link_is(const struct link *link, const char *kind);
bool link_is_bond(const struct link *link);
/* The routing table of the VRF that the netdev is in, or 0. */
int64_t link_vrf_table(const struct snapshot *snap, int index);
/* The bond that the port is, or is a member of, or NULL. */
const struct link *port_bond(const struct snapshot *snap, const struct port *port);

/* Whether traffic of netdev @link leaves by @port: its own netdev, or one stacked on it. */
bool port_carries(const struct snapshot *snap, const struct port *port, int link);
const struct port *port_of_link(const struct snapshot *snap, int link);
const struct port *port_numbered(const struct snapshot *snap, const char *device, int number);
/* RDMA objects belong to a device, for which its first port stands. */
bool port_leads_device(const struct snapshot *snap, const struct port *port);
bool port_is_uplink(const struct snapshot *snap, const struct port *port);
bool same_physical_port(const struct snapshot *snap, const struct port *a, const struct port *b);
/* Sets a class that PFC makes lossless. Returns false if class 0 is lossless, or if none is. */
bool lossless_class(const struct port *port, size_t *tclass, size_t *sl);
/* "rxe0 (eth0)" */
struct text port_text(const struct snapshot *snap, const struct port *port);

/* A link-local address can stand on several netdevs: @near is the one to prefer, or 0. */
const struct link_addr *find_addr(const struct snapshot *snap, const struct ip_addr *ip, int near);
/* Whether the port's GIDs are all of RoCE v1. */
bool has_only_roce_v1(const struct snapshot *snap, const struct port *port);
/* RoCE v1 takes the MAC to send to from the bits of a link-local GID, and asks no neighbour. */
bool misleads_roce_v1(const struct snapshot *snap, const struct port *port,
		      const struct link_addr *addr);
/* The port's first address in one of @families, but for such a one, or NULL. */
const struct link_addr *port_addr(const struct snapshot *snap, const struct port *port,
				  unsigned int families);
/* The port's GID for this address, RoCE v2 if there is a choice, or NULL. */
const struct gid *find_gid(const struct snapshot *snap, const struct port *port,
			   const struct link_addr *addr);

/* A loop by the names of its ports: "A,B", and the list of saved loops of such lines. */

#define SAVED_LOOPS_PATH "/run/loopnic/loops"
#define SAVED_LOOPS_VERSION_LINE "loopnic-loops 1"
#define SAVED_LOOPS_MAX_SIZE (2 * MAX_PORTS * PORT_NAME_SIZE + 64)

enum side { NO_SIDE = -1, SIDE_A, SIDE_B };

/* "A,B", with any spaces round the items. */
bool parse_loop_names(const char *text, size_t length, struct loop_names *names);
/* The number of names in a group, "A,B,C...", or 0 if @group is none. */
size_t group_name_count(const char *group);
/* Two of a group's names, by their places in it. */
struct loop_names group_pair(const char *group, size_t a, size_t b);
/* Fills snap->saved from the text of the list of saved loops. Returns 0, -EINVAL or -ENOMEM. */
int parse_saved_loops(const char *text, size_t length, struct snapshot *snap);

/* "rxe0,rxe1" */
struct text ports_text(const struct port *a, const struct port *b);
struct text names_text(const struct loop_names *names);
/* "eth0,eth1" */
struct text netdevs_text(const struct snapshot *snap, const struct port *a, const struct port *b);

/* The chains of nftables at which a packet to or from this host can be dropped. */

enum chain_family { CHAIN_INET, CHAIN_IP, CHAIN_IP6, CHAIN_NETDEV };

struct chain {
	enum chain_family family;
	char table[NAME_SIZE], name[NAME_SIZE];
	char netdev[NAME_SIZE]; /* set if it is for that one alone */
	bool outgoing;
};

struct firewall {
	bool known; /* only root can read it */
	LIST_OF(struct chain) chains;
};

#endif
