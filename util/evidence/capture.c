/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "evidence/capture.h"

#include <fcntl.h>
#include <inttypes.h>
#include <net/ethernet.h>
#include <pcap/pcap.h>
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"

/* All the headers of a RoCE or iWARP frame. */
#define SNAP_LENGTH 256
#define BUFFER_BYTES (32 << 20)
#define FRAMES_AT_ONCE 65536

#define ROCE_FILTER                                                                            \
	"ether proto 0x8915 or udp dst port 4791 or (vlan and (ether proto 0x8915 or udp dst " \
	"port 4791))"
#define IWARP_FILTER "tcp or (vlan and tcp)"

struct tap {
	struct capture *capture;
	pcap_t *handle;
	const char *far_mac;
	bool sees_both_ways;
};

struct capture {
	const char *path;
	struct tap tap[2];
	struct bpf_program is_rdma;
	pcap_dumper_t *file;
	uint64_t frames, rdma_frames, wrong_source;
	struct text first_wrong;
};

static struct text mac_text(const u_char *mac)
{
	return text_format("%02x:%02x:%02x:%02x:%02x:%02x", mac[0], mac[1], mac[2], mac[3], mac[4],
			   mac[5]);
}

static void on_frame(u_char *argument, const struct pcap_pkthdr *header, const u_char *frame)
{
	const struct tap *tap = (const struct tap *)argument;
	struct capture *capture = tap->capture;
	struct text source;

	/* What this port sends is taken where it arrives. */
	if (header->caplen < ETH_HLEN ||
	    (tap->sees_both_ways && !strcmp(mac_text(frame).text, tap->far_mac)))
		return;
	pcap_dump((u_char *)capture->file, header, frame);
	capture->frames++;
	if (!pcap_offline_filter(&capture->is_rdma, header, frame))
		return;

	capture->rdma_frames++;
	source = mac_text(frame + ETH_ALEN);
	if (strcmp(source.text, tap->far_mac) != 0 && !capture->wrong_source++)
		capture->first_wrong =
			text_format("%.17s in place of %s", source.text, tap->far_mac);
}

static const char *advice(int error, const struct port *port)
{
	if (error == PCAP_ERROR_PERM_DENIED)
		return " (it needs root, or CAP_NET_RAW)";
	return driver_of(port)->offloaded ? " (it needs a libpcap that was built with RDMA support)"
					  : "";
}

static bool open_tap(struct tap *tap, const struct snapshot *snap, const struct port *port)
{
	/* Offloaded traffic bypasses the netdev; libpcap's RDMA sniffer goes by device name. */
	bool is_offloaded = driver_of(port)->offloaded;
	const char *source = is_offloaded ? port->name : link_by_index(snap, port->link)->name;
	char error[PCAP_ERRBUF_SIZE] = "";
	int ret = PCAP_ERROR;

	tap->sees_both_ways = is_offloaded;
	tap->handle = pcap_create(source, error);
	if (tap->handle) {
		pcap_set_snaplen(tap->handle, SNAP_LENGTH);
		pcap_set_buffer_size(tap->handle, BUFFER_BYTES);
		pcap_set_immediate_mode(tap->handle, 1);
		ret = pcap_activate(tap->handle);
		if (ret >= 0 && !tap->sees_both_ways)
			ret = pcap_setdirection(tap->handle, PCAP_D_IN);
		text_set(error, *pcap_geterr(tap->handle) ? pcap_geterr(tap->handle)
							  : pcap_statustostr(ret));
	}
	if (ret >= 0 && pcap_datalink(tap->handle) != DLT_EN10MB) {
		text_set(error, "it is not Ethernet");
		ret = PCAP_ERROR;
	}
	/* pcap_setnonblock() does not reach the descriptor that the RDMA sniffer waits on. */
	if (ret >= 0)
		ret = tap->sees_both_ways
			      ? fcntl(pcap_get_selectable_fd(tap->handle), F_SETFL, O_NONBLOCK)
			      : pcap_setnonblock(tap->handle, 1, error);
	if (ret < 0)
		cli_warn("--capture: cannot capture on %s: %s%s", source, error, advice(ret, port));
	return ret >= 0;
}

static void release(struct capture *capture)
{
	for (int side = 0; side < 2; side++)
		if (capture->tap[side].handle)
			pcap_close(capture->tap[side].handle);
	pcap_freecode(&capture->is_rdma);
	free(capture);
}

static bool open_file(struct capture *capture, const char *filter)
{
	/* A live handle would compile "vlan" into a kernel extension that cannot run here. */
	pcap_t *format = cli_need(pcap_open_dead(DLT_EN10MB, SNAP_LENGTH));

	if (!pcap_compile(format, &capture->is_rdma, filter, 1, PCAP_NETMASK_UNKNOWN))
		capture->file = pcap_dump_fopen(format, cli_create("--capture", capture->path));
	if (!capture->file)
		cli_warn("--capture: %s", pcap_geterr(format));
	pcap_close(format);
	return capture->file;
}

struct capture *capture_start(const struct snapshot *snap, const struct loop *loop,
			      const char *path)
{
	struct capture *capture = cli_need(calloc(1, sizeof(*capture)));
	bool ready = true;

	capture->path = path;
	for (int side = 0; ready && side < 2; side++) {
		capture->tap[side] = (struct tap){
			.capture = capture,
			.far_mac = link_by_index(snap, loop->end[!side].port->link)->mac,
		};
		ready = open_tap(&capture->tap[side], snap, loop->end[side].port);
	}
	if (ready &&
	    open_file(capture,
		      loop->end[0].port->transport == TRANSPORT_IWARP ? IWARP_FILTER : ROCE_FILTER))
		return capture;
	release(capture);
	return NULL;
}

void capture_drain(struct capture *capture)
{
	for (struct tap *tap = capture->tap; tap < capture->tap + 2; tap++)
		pcap_dispatch(tap->handle, FRAMES_AT_ONCE, on_frame, (u_char *)tap);
}

static void print_summary(const struct capture *capture, uint64_t dropped, FILE *out)
{
	fprintf(out, "  capture: %" PRIu64 " frames in %s", capture->frames, capture->path);
	if (dropped)
		fprintf(out, ", %" PRIu64 " more were missed", dropped);
	if (!capture->rdma_frames)
		fputs("; no RDMA frames were seen, so their source MACs are unchecked\n", out);
	else if (capture->wrong_source)
		fprintf(out,
			"; %" PRIu64 " of %" PRIu64
			" RDMA frames had a wrong source MAC, the first %s\n",
			capture->wrong_source, capture->rdma_frames, capture->first_wrong.text);
	else
		fprintf(out, "; all %" PRIu64 " RDMA frames had the sending port's MAC\n",
			capture->rdma_frames);
}

json_t *capture_finish(struct capture *capture, FILE *out)
{
	const char *source_macs;
	uint64_t dropped = 0;
	json_t *report;
	bool written;

	capture_drain(capture);
	for (int side = 0; side < 2; side++) {
		struct pcap_stat statistics;

		if (!pcap_stats(capture->tap[side].handle, &statistics))
			dropped += statistics.ps_drop;
	}
	written = !pcap_dump_flush(capture->file) && !ferror(pcap_dump_file(capture->file));
	pcap_dump_close(capture->file);
	if (!written)
		cli_warn("--capture: %s could not be written in full", capture->path);
	if (out)
		print_summary(capture, dropped, out);

	source_macs = capture->wrong_source ? "wrong" : "right";
	/* clang-format off */
	report = json_pack("{s:o, s:b, s:I, s:I, s:I, s:I, s:s}",
			   "file", text_json(capture->path),
			   "written", written,
			   "frames", (json_int_t)capture->frames,
			   "missed_frames", (json_int_t)dropped,
			   "rdma_frames", (json_int_t)capture->rdma_frames,
			   "wrong_source_frames", (json_int_t)capture->wrong_source,
			   "source_macs", capture->rdma_frames ? source_macs : "unseen");
	/* clang-format on */
	release(capture);
	return report;
}
