/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reading the snapshot from the running host. Nothing here changes it; root sees a little more. */
#ifndef OBSERVE_OBSERVE_H
#define OBSERVE_OBSERVE_H

#include <linux/capability.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <unistd.h>

#include "model/fix.h"
#include "model/resource.h"
#include "model/snapshot.h"

/* All that choosing and checking a path needs. Returns 0, or -errno and an empty snapshot. */
int observe_snapshot(struct snapshot *snap);
/* Adds what a diagnosis needs. This opens every device, so it is slower. */
int observe_details(struct snapshot *snap);
/* The part of the details that is about this process: memlock and ofi_rxm's settings. */
void observe_limits(struct host *host);
/* The part of the details that is the ports' GID tables. */
int observe_gids(struct snapshot *snap);
/* Only as much of them as tells a card's versions of RoCE. */
int observe_default_gids(struct snapshot *snap);
/* The part of the details that is a port's pause and PFC settings. */
void observe_flow_control(const struct snapshot *snap, struct port *port);
/* Gives one of ethtool's commands to a netdev, and returns whether it succeeded. */
bool ask_ethtool(const char *netdev, void *command);
/* Of an InfiniBand port, or 0. */
int read_lid(const struct port *port);
/* The part of the details that says which netdevs NetworkManager manages. */
void observe_managers(struct snapshot *snap);
/* This reads every rule, so it is for after a connection has failed. Free the chains either way. */
void observe_firewall(struct firewall *firewall);
/* The part of the details that is a number which changes with those rules. */
uint32_t read_firewall_generation(void);

/* A monitor is quiet until the network changes. One that is zeroed or closed never is. */
struct netlink_monitor {
	int fd;
	dev_t device;
	ino_t inode;
};

void monitor_open(struct netlink_monitor *monitor);
bool monitor_is_quiet(const struct netlink_monitor *monitor);
void monitor_close(struct netlink_monitor *monitor);

/* Whether this process has a capability such as CAP_NET_ADMIN. */
static inline bool is_capable(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3] = { 0 };

	return !syscall(SYS_capget, &header, data) &&
	       (data[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability));
}

struct ibv_device;
/* Opens the port's device, or returns NULL. @devices is libibverbs' list, or NULL to read it here.
 */
struct ibv_context *open_device(const struct port *port, struct ibv_device **devices);

/* The parts of observe_snapshot(). */
int observe_network(struct snapshot *snap);
int observe_ports(struct snapshot *snap);
int observe_qdiscs(struct snapshot *snap);
/* Why ports may be missing. observe_snapshot() looks only if they are, the details always. */
int observe_missing_ports(struct snapshot *snap);
/* The part of the details that says what is not installed, and on which distribution. */
void observe_packages(struct host *host);
/* @file may be NULL. */
void read_os_release(FILE *file, struct host *host);
/* The part of the details that is about rdma_cm: its listeners, and its own QP. */
int observe_cm(struct snapshot *snap);

/* gettid() came with glibc 2.30. */
static inline pid_t current_thread_id(void)
{
	return (pid_t)syscall(SYS_gettid);
}

/* The first process that @matches, or none. */
struct process find_process(bool (*matches)(int pid, void *context), void *context);
struct process process_of(int pid);
/* Whether the process has @file open, which is a name as under /proc/PID/fd. */
bool has_open(int pid, void *file);
bool program_is_running(const char *program);
bool is_own_thread(int thread);
/* Whether the process was started with @word in FI_PROVIDER. */
bool names_provider(int pid, const char *word);
/* Whether a socket of "tcp" or "udp" has the port; @holder is set if its process can be seen. */
bool find_port_holder(const char *protocol, int port, struct process *holder);

/* Returns the length read, or -errno; -EFBIG if the file does not fit. */
ssize_t read_file(const char *path, char *buffer, size_t size);
/* The first line of a small file, or "" if it cannot be read. */
struct text read_line(const char *path_format, ...) PRINTF_LIKE(1);
/* The last part of a symbolic link's target, or "". */
struct text read_link(const char *path_format, ...) PRINTF_LIKE(1);

/* Reading libfabric's settings, from the environment and from libfabric.conf. */

/* The value of the variable @name as libfabric would read it, or NULL. */
const char *get_setting(const char *name);
/* Whether @fix would only set variables to the values that they have. So it is for NULL too. */
bool fix_is_in_force(const struct fix *fix);
/* Sets it for this process and its children, whatever the file says. */
void put_setting(const char *name, const char *value);
/* Replaces the file, which is otherwise that of the loaded libfabric. */
void load_settings_file(const char *path);
void observe_environment(struct environment *environment);
/* Whether @value, which may be NULL, is one of libfabric's words for true. */
bool is_true(const char *value);

/* Reading the devices' objects through RDMA netlink. A device is given by any of its ports. */

enum resource_kinds {
	RESOURCE_QPS = 1 << 0,
	RESOURCE_CM_IDS = 1 << 1,
	RESOURCE_PDS = 1 << 2,
	RESOURCE_CONNECTIONS = RESOURCE_QPS | RESOURCE_CM_IDS,
};

/* How many objects a device has; one request gives it for all devices. */
struct resource_total {
	int device_index;
	uint64_t qps, cm_ids, pds, contexts;
};

struct resource_totals {
	LIST_OF(struct resource_total) list;
};

/* These return 0 or -errno. */
int observe_totals(struct resource_totals *totals);
/* Adds to @resources, or after a failure leaves them as they were. */
int observe_device(const struct snapshot *snap, const struct port *device,
		   enum resource_kinds kinds, struct resources *resources);
/* The QPs and ids of each device that can be read. Free the result either way. */
int observe_resources(const struct snapshot *snap, struct resources *resources);
void resources_free(struct resources *resources);
/* The one of two ports that has a connection with another host, or NULL. */
const struct port *find_port_in_service(const struct snapshot *snap, const struct port *a,
					const struct port *b);

/* Monotonic time. */

int64_t clock_now_ns(void);
int64_t clock_now_ms(void);
void clock_sleep_ms(int ms);

#endif
