/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Linked into a test build of fi_loopnic with --wrap, this shows the soft device on ethN as a card.
 * The traffic is real, and the card's counters are computed from it: the netdevs outN and inN get
 * a copy of each RDMA frame of ethN, and what the device sent besides those has looped. arpN gets
 * its broadcasts of ARP, and ownN the multicast that comes back to it. mlx5 counts both as looped.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <net/if.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cards.h"
#include "card/card.h"
#include "observe/observe.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>

#define MOST_PORTS 4
/* rxe counts only packets, so each one that looped is taken to be full, or of this size. */
#define LOOPED_PACKET_BYTES text_to_number(getenv("LOOPNIC_CARD_LOOPED_BYTES"), 1082)

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
#define WRAP(type, name, ...)            \
	type __real_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__)

int __real_open(const char *path, int flags, ...);

static int64_t read_real(const char *format, int port, const char *name)
{
	int fd = __real_open(text_format(format, port, name).text, O_RDONLY);
	char text[32] = "";

	if (fd >= 0) {
		if (read(fd, text, sizeof(text) - 1) > 0)
			text[strcspn(text, "\n")] = '\0';
		close(fd);
	}
	return text_to_number(text, 0);
}

#define NETDEV "/sys/class/net/eth%d/statistics/%s"
#define COPIES_OUT "/sys/class/net/out%d/statistics/%s"
#define COPIES_IN "/sys/class/net/in%d/statistics/%s"
#define COPIES_ARP "/sys/class/net/arp%d/statistics/%s"
#define COPIES_OWN "/sys/class/net/own%d/statistics/%s"
#define DEVICE "/sys/class/infiniband/rxe%d/ports/1/hw_counters/%s"

static int64_t bytes_of(const char *format, int port, const char *way, int header_bytes)
{
	return read_real(format, port, text_format("%s_bytes", way).text) +
	       read_real(format, port, text_format("%s_packets", way).text) * header_bytes;
}

static int64_t measure(const struct card_counter *counter, int port)
{
	int64_t left = read_real(COPIES_OUT, port, "tx_packets");
	int64_t looped_packets = MAX(read_real(DEVICE, port, "sent_pkts") - left, 0);
	int64_t looped = looped_packets * LOOPED_PACKET_BYTES;
	int header = counter->header_bytes;

	switch (counter->quantity) {
	case WIRE_OUT:
		return bytes_of(NETDEV, port, "tx", header);
	case WIRE_IN:
		return bytes_of(NETDEV, port, "rx", header);
	case RDMA_OUT:
		return bytes_of(COPIES_OUT, port, "tx", header) + looped;
	case RDMA_IN:
		return bytes_of(COPIES_IN, port, "tx", header) + looped;
	case RDMA_PACKETS_OUT:
		return left + looped_packets;
	case RDMA_PACKETS_IN:
		return read_real(COPIES_IN, port, "tx_packets") + looped_packets;
	case LOOPED:
		return looped + read_real(COPIES_ARP, port, "tx_bytes") +
		       read_real(COPIES_OWN, port, "tx_bytes");
	case BROADCAST:
		return read_real(COPIES_ARP, port, "tx_bytes");
	case GAPS_SEEN:
		return read_real(DEVICE, port, "out_of_seq_request");
	case GAPS_REPORTED:
		return read_real(DEVICE, port, "rcvd_seq_err");
	case DUPLICATES:
		return read_real(DEVICE, port, "duplicate_request");
	default:
		return 0;
	}
}

/* A driver that refreshes its counters from a timer repeats a value until the next tick. */
static int64_t value_of(const struct card_counter *counter, int port)
{
	static struct {
		int64_t tick, value;
	} kept[MOST_PORTS][ARRAY_SIZE(card_of(0)->counters)];
	__typeof__(kept[0][0]) *own = &kept[port][counter - card_of(port)->counters];
	int period = card_of(port)->refresh_ms;

	if (!period || own->tick != clock_now_ms() / period)
		own->value = measure(counter, port) / MAX(counter->unit, 1);
	own->tick = period ? clock_now_ms() / period : 0;
	return own->value;
}

#define foreach_card_counter(counter, in)                                                   \
	for (const struct card_counter *counter = card_of(port)->counters; (counter)->name; \
	     (counter)++)                                                                   \
		if (!strcmp((counter)->folder, in))

static int file_with(struct text text)
{
	int fd = memfd_create("counter", MFD_CLOEXEC);

	return pwrite(fd, text.text, strlen(text.text), 0) < 0 ? -1 : fd;
}

/* The part of @path behind a soft device's folder, or behind its port's; or NULL. */
static const char *within_device(const char *path, int *port)
{
	static const char start[] = "/sys/class/infiniband/";
	const char *rest = path + strlen(start) + strlen("rxe");

	if (strncmp(path, start, strlen(start)) != 0 ||
	    strlen(path) < strlen(start) + strlen("rxe0/"))
		return NULL;
	*port = *rest - '0';
	rest += strlen("0/");
	return strncmp(rest, "ports/1/", strlen("ports/1/")) ? rest : rest + strlen("ports/1/");
}

static bool is_missing(const char *path)
{
	int port;

	return within_device(path, &port) && card_of(port)->counts_for_whole_device &&
	       strstr(path, "ports/1/hw_counters");
}

/* A card's netdev does not count RDMA. */
static int open_statistic(const char *path)
{
	const char *name = strrchr(path, '/') + 1;
	int port = path[strlen("/sys/class/net/eth")] - '0';
	int64_t rdma = read_real(*name == 't' ? COPIES_OUT : COPIES_IN, port,
				 text_format("t%s", name + 1).text);

	return file_with(text_format("%" PRId64, MAX(read_real(NETDEV, port, name) - rdma, 0)));
}

int __wrap_open(const char *path, int flags, ...);
int __wrap_open(const char *path, int flags, ...)
{
	int port;
	const char *file = within_device(path, &port);
	va_list arguments;
	mode_t mode;

	if (strstr(path, "/sys/class/net/eth") && strstr(path, "/statistics/") &&
	    (strstr(path, "x_bytes") || strstr(path, "x_packets")))
		return open_statistic(path);
	if (file && !strcmp(file, "lid"))
		return file_with(text_format("0x%x", port + 1));
	if (file && !strcmp(file, "rate"))
		return file_with(text_format("0.0025 Gb/sec (4X SDR)"));
	if (file && strstr(file, "counters/")) {
		for (const struct card_counter *counter = card_of(port)->counters; counter->name;
		     counter++)
			if (!is_missing(path) &&
			    !strcmp(file,
				    text_format("%s/%s", counter->folder, counter->name).text))
				return file_with(text_format("%" PRId64, value_of(counter, port)));
		errno = ENOENT;
		return -1;
	}
	va_start(arguments, flags);
	mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
	va_end(arguments);
	return __real_open(path, flags, mode);
}

WRAP(int, access, const char *path, int mode)
{
	return is_missing(path) ? -1 : __real_access(path, mode);
}

/* A folder of counters is listed from one with empty files of their names. */
WRAP(DIR *, opendir, const char *path)
{
	int port;
	const char *folder = within_device(path, &port);
	struct text listing;

	if (!folder || !strstr(folder, "counters"))
		return __real_opendir(path);
	listing = text_format("/tmp/%s-%s", card_of(port)->name, folder);
	mkdir(listing.text, 0777);
	foreach_card_counter(counter, folder)
		close(creat(text_format("%s/%s", listing.text, counter->name).text, 0666));
	return __real_opendir(listing.text);
}

WRAP(ssize_t, readlink, const char *path, char *target, size_t size)
{
	if (!strstr(path, "/device/driver"))
		return __real_readlink(path, target, size);
	return snprintf(target, size, "%s",
			card_of(path[strcspn(path, "0123456789")] - '0')->driver);
}

static void answer_ethtool(int port, void *command)
{
	struct ethtool_pauseparam *pause = command;
	struct ethtool_gstrings *names = command;
	struct ethtool_drvinfo *info = command;
	struct ethtool_stats *values = command;
	uint32_t count = 0;

	foreach_card_counter(counter, "ethtool") {
		if (info->cmd == ETHTOOL_GSTRINGS)
			text_copy((char *)names->data + (size_t)count * ETH_GSTRING_LEN,
				  ETH_GSTRING_LEN, counter->name);
		if (info->cmd == ETHTOOL_GSTATS)
			values->data[count] = (uint64_t)value_of(counter, port);
		count++;
	}
	if (info->cmd == ETHTOOL_GDRVINFO)
		info->n_stats = count;
	if (info->cmd == ETHTOOL_GPAUSEPARAM)
		pause->rx_pause = pause->tx_pause = !card_of(port)->lacks_flow_control;
}

WRAP(int, ioctl, int fd, unsigned long number, struct ifreq *request)
{
	if (number != SIOCETHTOOL || strncmp(request->ifr_name, "eth", strlen("eth")) != 0)
		return __real_ioctl(fd, number, request);
	answer_ethtool(request->ifr_name[strlen("eth")] - '0', request->ifr_data);
	return 0;
}

/* The rig's NICs report a low speed, which keeps calibration short. Their traffic is faster. */
WRAP(struct card_info, observe_card, const struct snapshot *snap, const struct port *port, int link)
{
	struct card_info card = __real_observe_card(snap, port, link);

	card.link_bps = 1e6 * (double)text_to_number(getenv("LOOPNIC_CARD_MBPS"), 100000);
	return card;
}

WRAP(int, observe_ports, struct snapshot *snap)
{
	int ret = __real_observe_ports(snap);

	list_foreach(port, snap->ports) {
		const struct card *card = card_of(port->device[strlen("rxe")] - '0');

		text_set(port->driver, card->driver);
		if (card->is_infiniband)
			port->transport = TRANSPORT_INFINIBAND;
		if (card->lacks_netdev)
			port->link = 0;
		if (card->is_virtual_function)
			text_set(port->physical_function, port->device);
	}
	return ret;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
