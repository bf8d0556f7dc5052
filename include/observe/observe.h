/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reading the rig from the running host. Nothing here changes it; root sees a little more. */
#ifndef RIG_OBSERVE_H
#define RIG_OBSERVE_H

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

/* All that choosing and checking a path needs. Returns 0, or -errno and an empty rig. */
int rig_observe(struct rig *rig);
/* Adds what a diagnosis needs. This opens every device, so it is slower. */
int rig_observe_details(struct rig *rig);
/* The part of the details that is about this process: memlock and ofi_rxm's settings. */
void rig_observe_limits(struct rig_host *host);
/* The part of the details that is the ports' GID tables. */
int rig_observe_gids(struct rig *rig);
/* Only as much of them as tells a card's versions of RoCE. */
int rig_observe_default_gids(struct rig *rig);
/* The part of the details that is a port's pause and PFC settings. */
void rig_observe_flow_control(const struct rig *rig, struct rig_port *port);
/* Gives one of ethtool's commands to a netdev, and returns whether it succeeded. */
bool rig_ask_ethtool(const char *netdev, void *command);
/* Of an InfiniBand port, or 0. */
int rig_read_lid(const struct rig_port *port);
/* The part of the details that says which netdevs NetworkManager manages. */
void rig_observe_managers(struct rig *rig);
/* This reads every rule, so it is for after a connection has failed. Free the chains either way. */
void rig_observe_firewall(struct rig_firewall *firewall);
/* The part of the details that is a number which changes with those rules. */
uint32_t rig_read_firewall_generation(void);

/* A monitor is quiet until the network changes. One that is zeroed or closed never is. */
struct rig_monitor {
	int fd;
	dev_t device;
	ino_t inode;
};

void rig_monitor_open(struct rig_monitor *monitor);
bool rig_monitor_is_quiet(const struct rig_monitor *monitor);
void rig_monitor_close(struct rig_monitor *monitor);

/* Whether this process has a capability such as CAP_NET_ADMIN. */
static inline bool rig_is_capable(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3] = { 0 };

	return !syscall(SYS_capget, &header, data) &&
	       (data[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability));
}

struct ibv_device;
/* Opens the port's device, or returns NULL. @devices is libibverbs' list, or NULL to read it here.
 */
struct ibv_context *rig_open_device(const struct rig_port *port, struct ibv_device **devices);

/* The parts of rig_observe(). */
int rig_observe_network(struct rig *rig);
int rig_observe_ports(struct rig *rig);
int rig_observe_qdiscs(struct rig *rig);
/* Why ports may be missing. rig_observe() looks only if they are, the details always. */
int rig_observe_missing_ports(struct rig *rig);
/* The part of the details that says what is not installed, and on which distribution. */
void rig_observe_packages(struct rig_host *host);
/* @file may be NULL. */
void rig_read_os_release(FILE *file, struct rig_host *host);
/* The part of the details that is about rdma_cm: its listeners, and its own QP. */
int rig_observe_cm(struct rig *rig);

/* gettid() came with glibc 2.30. */
static inline pid_t rig_thread_id(void)
{
	return (pid_t)syscall(SYS_gettid);
}

/* The first process that @matches, or none. */
struct rig_process rig_find_process(bool (*matches)(int pid, void *context), void *context);
struct rig_process rig_process_of(int pid);
/* Whether the process has @file open, which is a name as under /proc/PID/fd. */
bool rig_has_open(int pid, void *file);
bool rig_is_running(const char *program);
bool rig_is_own_thread(int thread);
/* Whether the process was started with @word in FI_PROVIDER. */
bool rig_names_provider(int pid, const char *word);
/* Whether a socket of "tcp" or "udp" has the port; @holder is set if its process can be seen. */
bool rig_find_port_holder(const char *protocol, int port, struct rig_process *holder);

/* Returns the length read, or -errno; -EFBIG if the file does not fit. */
ssize_t rig_read_file(const char *path, char *buffer, size_t size);
/* The first line of a small file, or "" if it cannot be read. */
struct rig_text rig_read_line(const char *path_format, ...) RIG_PRINTF(1);
/* The last part of a symbolic link's target, or "". */
struct rig_text rig_read_link(const char *path_format, ...) RIG_PRINTF(1);

/* Reading libfabric's settings, from the environment and from libfabric.conf. */

/* The value of the variable @name as libfabric would read it, or NULL. */
const char *rig_get_setting(const char *name);
/* Whether @fix would only set variables to the values that they have. So it is for NULL too. */
bool rig_fix_is_in_force(const struct rig_fix *fix);
/* Sets it for this process and its children, whatever the file says. */
void rig_put_setting(const char *name, const char *value);
/* Replaces the file, which is otherwise that of the loaded libfabric. */
void rig_load_settings_file(const char *path);
void rig_observe_environment(struct rig_environment *environment);
/* Whether @value, which may be NULL, is one of libfabric's words for true. */
bool rig_is_true(const char *value);

/* Reading the devices' objects through RDMA netlink. A device is given by any of its ports. */

enum rig_resource_kinds {
	RIG_QPS = 1 << 0,
	RIG_CM_IDS = 1 << 1,
	RIG_DOMAINS = 1 << 2,
	RIG_CONNECTIONS = RIG_QPS | RIG_CM_IDS,
};

/* How many objects a device has; one request gives it for all devices. */
struct rig_resource_total {
	int device_index;
	uint64_t qps, cm_ids, domains, contexts;
};

struct rig_resource_totals {
	RIG_LIST(struct rig_resource_total) list;
};

/* These return 0 or -errno. */
int rig_observe_totals(struct rig_resource_totals *totals);
/* Adds to @resources, or after a failure leaves them as they were. */
int rig_observe_device(const struct rig *rig, const struct rig_port *device,
		       enum rig_resource_kinds kinds, struct rig_resources *resources);
/* The QPs and ids of each device that can be read. Free the result either way. */
int rig_observe_resources(const struct rig *rig, struct rig_resources *resources);
void rig_resources_free(struct rig_resources *resources);
/* The one of two ports that has a connection with another host, or NULL. */
const struct rig_port *rig_find_port_in_service(const struct rig *rig, const struct rig_port *a,
						const struct rig_port *b);

/* Monotonic time. */

int64_t rig_now_ns(void);
int64_t rig_now_ms(void);
void rig_sleep_ms(int ms);

#endif
