/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: relay FOLDER ROUTER CAPTURES BYTES CABLE...
 * A cable is such as 0-1. ROUTER and CAPTURES may be empty.
 *
 * Serves the guest's `cable` command, outside the guest, over QEMU's pipes in FOLDER. A sound cable
 * is a hub within QEMU, which diverts its frames through this program only while it has faults.
 * A switch or a router is all here.
 */
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "capture.h"
#include "request.h"
#include "switch.h"

/* Twice QEMU's longest frame. A frame on a pipe stands behind its length, in four bytes. */
#define BUFFER_SIZE ((size_t)2 * (65536 + 4096))
#define LONGEST_REQUEST 1024
/* Frames on the direct way would overtake those in the pipes, so the change waits for a pause. */
#define PAUSE 0.02

struct buffer {
	int fd;
	size_t length;
	char bytes[BUFFER_SIZE];
};

struct fabric {
	struct switch_table table;
	struct capture capture;
};

struct way {
	struct line line;
	bool impaired;
};

struct nic {
	struct buffer sent, arriving;
	struct fabric *fabric; /* NULL on a direct cable, where "in" is the other NIC's "out" */
	struct way out, in;
	bool diverted;
	double last_busy;
};

static struct request_wiring wiring;
static struct nic nics[REQUEST_MOST_NICS];
static struct fabric fabrics[ARRAY_SIZE(wiring.cable)];
static unsigned int nic_count;
static struct buffer requests, replies;
/* QEMU's monitor prompts at its start and after each command. Replies wait until it has. */
static int monitor_commands, monitor_output, prompts_owed = 1;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Never blocks: QEMU stands still while it writes to a full pipe. */
static int open_pipe(const char *name)
{
	int fd = open(name, O_RDWR | O_NONBLOCK);

	if (fd < 0)
		err(1, "%s", name);
	return fd;
}

static size_t transferred(ssize_t result)
{
	if (result < 0 && errno != EAGAIN)
		err(1, "QEMU's pipe");
	return result < 0 ? 0 : result;
}

static void consume(struct buffer *buffer, size_t length)
{
	buffer->length -= length;
	memmove(buffer->bytes, buffer->bytes + length, buffer->length);
}

static void fill(struct buffer *buffer)
{
	buffer->length += transferred(
		read(buffer->fd, buffer->bytes + buffer->length, BUFFER_SIZE - buffer->length));
}

static void flush(struct buffer *buffer)
{
	if (buffer->length)
		consume(buffer, transferred(write(buffer->fd, buffer->bytes, buffer->length)));
}

static void append(struct buffer *buffer, const void *bytes, size_t length)
{
	if (length > BUFFER_SIZE - buffer->length)
		return;
	memcpy(buffer->bytes + buffer->length, bytes, length);
	buffer->length += length;
}

static void command_qemu(struct text command)
{
	if (dprintf(monitor_commands, "%s\n", command.text) < 0)
		err(1, "QEMU's monitor");
	prompts_owed++;
}

static void count_prompts(void)
{
	static const char prompt[] = "(qemu) ";
	static size_t matched;
	char output[4096];
	size_t length = transferred(read(monitor_output, output, sizeof(output)));

	for (size_t i = 0; i < length; i++) {
		matched = output[i] == prompt[matched] ? matched + 1 : output[i] == prompt[0];
		if (!prompt[matched]) {
			prompts_owed--;
			matched = 0;
		}
	}
}

static void divert(struct nic *nic, bool diverted)
{
	if (nic->diverted != diverted)
		command_qemu(text_format("qom-set /objects/divert%u status %s", nic->out.line.id,
					 diverted ? "on" : "off"));
	nic->diverted = diverted;
}

static void reply(const char *asker, const char *kind, const char *text)
{
	struct text line = text_format("%s %s %s\n", asker, kind, text);

	append(&replies, line.text, strlen(line.text));
}

static struct text status_of(const struct way *way)
{
	const struct line_counts *counts = &way->line.counts;
	struct text state = way->line.faults.breaks
				    ? text_format("broken")
				    : text_format("impaired seed=%" PRIu64, way->line.faults.seed);

	return text_format("%seth%u %s frames=%" PRIu64 " lost=%" PRIu64 " duplicated=%" PRIu64
			   " reordered=%" PRIu64 " corrupted=%" PRIu64 " payload_corrupted=%" PRIu64
			   " too_long=%" PRIu64 " overflowed=%" PRIu64,
			   way->line.id < REQUEST_MOST_NICS ? "" : "to-",
			   way->line.id % REQUEST_MOST_NICS, way->impaired ? state.text : "sound",
			   counts->frames, counts->hit[LINE_LOSS], counts->hit[LINE_DUPLICATE],
			   counts->hit[LINE_REORDER], counts->hit[LINE_CORRUPT],
			   counts->hit[LINE_CORRUPT_PAYLOAD], counts->too_long, counts->overflowed);
}

static void carry_out(const struct request *request, struct nic *nic, struct way *way,
		      const char *asker)
{
	switch (request->verb) {
	case REQUEST_IMPAIR:
	case REQUEST_BREAK:
		line_impair(&way->line, &request->faults);
		way->impaired = true;
		divert(nic, true);
		break;
	case REQUEST_REPAIR:
		line_repair(&way->line);
		way->impaired = false;
		break;
	case REQUEST_STATUS:
		reply(asker, "print", status_of(way).text);
		break;
	default:
		command_qemu(text_format("set_link nic%u %s", nic->out.line.id,
					 request->verb == REQUEST_PLUG ? "on" : "off"));
	}
}

/* A request is a line of words between tabs. The first is the asker's, and heads each reply. */
static void serve(char *words)
{
	const char *asker = strsep(&words, "\t");
	struct request request;

	if (!words)
		return;
	request = request_parse(words, &wiring, (uint64_t)(now() * 1e6) % 1000000000);
	for (unsigned int n = 0; n < nic_count; n++) {
		if (request.nics & 1U << n)
			carry_out(&request, &nics[n], &nics[n].out, asker);
		if (request.receivers & 1U << n)
			carry_out(&request, &nics[n], &nics[n].in, asker);
	}
	reply(asker, request.verb == REQUEST_REFUSED ? "refused" : "done", request.refusal.text);
}

static void read_requests(void)
{
	char *end;

	fill(&requests);
	while ((end = memchr(requests.bytes, '\n', requests.length))) {
		*end = '\0';
		serve(requests.bytes);
		consume(&requests, end + 1 - requests.bytes);
	}
	if (requests.length > LONGEST_REQUEST)
		requests.length = 0;
}

static void read_frames(struct nic *nic)
{
	struct buffer *sent = &nic->sent;
	uint32_t length;
	size_t at = 0;

	fill(sent);
	nic->last_busy = now();
	for (; at + sizeof(length) <= sent->length; at += sizeof(length) + length) {
		memcpy(&length, sent->bytes + at, sizeof(length));
		length = ntohl(length);
		if (at + sizeof(length) + length > sent->length)
			break;
		line_send(&nic->out.line, (uint8_t *)sent->bytes + at + sizeof(length), length,
			  nic->last_busy);
	}
	consume(sent, at);
}

static void forward_frames(struct nic *nic, double time)
{
	struct line_frame *frame;

	while (nic->fabric && (frame = line_receive(&nic->out.line, time))) {
		unsigned int to;

		capture_write(&nic->fabric->capture, frame->bytes, frame->length);
		to = switch_forward(&nic->fabric->table, nic->out.line.id, frame->bytes,
				    frame->length);
		for (unsigned int n = 0; n < nic_count; n++)
			if (to & 1U << n)
				line_send(&nics[n].in.line, frame->bytes, frame->length, time);
		free(frame);
	}
}

/* Returns when this NIC next needs attention, if no pipe asks for it first. */
static double deliver_frames(struct nic *nic, double time)
{
	struct line *line = nic->fabric ? &nic->in.line : &nic->out.line;
	struct line_frame *frame;

	while (nic->arriving.length < BUFFER_SIZE / 2 && (frame = line_receive(line, time))) {
		uint32_t length = htonl(frame->length);

		append(&nic->arriving, &length, sizeof(length));
		append(&nic->arriving, frame->bytes, frame->length);
		free(frame);
	}
	if (nic->arriving.length)
		nic->last_busy = time;
	flush(&nic->arriving);
	if (nic->arriving.length)
		return INFINITY;
	if (nic->fabric || nic->out.impaired || !nic->diverted || isfinite(line_next_arrival(line)))
		return line_next_arrival(line);
	if (time < nic->last_busy + PAUSE)
		return nic->last_busy + PAUSE;
	divert(nic, false);
	return INFINITY;
}

static struct pollfd when_writable(const struct buffer *buffer, bool wanted)
{
	return (struct pollfd){ wanted && buffer->length ? buffer->fd : -1, POLLOUT };
}

static void take_turn(void)
{
	enum { REQUESTS, REPLIES, MONITOR, FIRST_NIC };
	struct pollfd pipes[FIRST_NIC + 2 * REQUEST_MOST_NICS] = {
		[REQUESTS] = { requests.fd, POLLIN },
		[MONITOR] = { monitor_output, POLLIN },
	};
	double time = now(), wait = 3600;
	struct timespec timeout;

	for (unsigned int n = 0; n < nic_count; n++)
		forward_frames(&nics[n], time);
	for (unsigned int n = 0; n < nic_count; n++) {
		double due = deliver_frames(&nics[n], time);

		if (nics[n].fabric && line_next_arrival(&nics[n].out.line) < due)
			due = line_next_arrival(&nics[n].out.line);
		if (due - time < wait)
			wait = due > time ? due - time : 0;
		pipes[FIRST_NIC + n] = (struct pollfd){ nics[n].sent.fd, POLLIN };
		pipes[FIRST_NIC + nic_count + n] = when_writable(&nics[n].arriving, true);
	}
	pipes[REPLIES] = when_writable(&replies, prompts_owed <= 0);
	timeout.tv_sec = (time_t)wait;
	timeout.tv_nsec = (long)((wait - (double)timeout.tv_sec) * 1e9);
	if (ppoll(pipes, FIRST_NIC + 2 * nic_count, &timeout, NULL) < 0 && errno != EINTR)
		err(1, "poll");

	if (pipes[REPLIES].revents)
		flush(&replies);
	if (pipes[MONITOR].revents)
		count_prompts();
	for (unsigned int n = 0; n < nic_count; n++)
		if (pipes[FIRST_NIC + n].revents)
			read_frames(&nics[n]);
	if (pipes[REQUESTS].revents)
		read_requests();
}

static void add_cable(char *numbers)
{
	struct request_cable *cable = &wiring.cable[wiring.count++];

	while (numbers) {
		int64_t n = text_to_number(strsep(&numbers, "-"), -1);

		if (n < 0 || n >= REQUEST_MOST_NICS || nic_count++ == REQUEST_MOST_NICS)
			errx(2, "a cable is such as 0-1, and there are %d NICs at most",
			     REQUEST_MOST_NICS);
		if (!cable->nics)
			cable->first_nic = 1U << n;
		cable->nics |= 1U << n;
	}
}

static void add_fabric(size_t number, bool is_router, const char *captures, uint32_t bytes)
{
	struct request_cable *cable = &wiring.cable[number];
	struct fabric *fabric = &fabrics[number];
	char *path;

	cable->is_switch = is_router || __builtin_popcount(cable->nics) > 2;
	if (!cable->is_switch)
		return;
	fabric->table = (struct switch_table){ cable->nics, is_router };
	for (unsigned int n = 0; n < REQUEST_MOST_NICS; n++)
		if (cable->nics & 1U << n) {
			nics[n].fabric = fabric;
			nics[n].diverted = true;
		}
	if (!*captures)
		return;
	if (asprintf(&path, "%s/cable%zu.pcap", captures, number) < 0)
		err(1, "%s", captures);
	fabric->capture = capture_open(path, bytes);
	free(path);
}

int main(int argc, char **argv)
{
	enum { FOLDER = 1, ROUTER, CAPTURES, BYTES, FIRST_CABLE };

	if (argc <= FIRST_CABLE || argc > FIRST_CABLE + (int)ARRAY_SIZE(wiring.cable))
		errx(2, "only fi_loopnic_vm has a use for this program");
	if (chdir(argv[FOLDER]))
		err(1, "%s", argv[FOLDER]);
	for (int i = FIRST_CABLE; i < argc; i++) {
		add_cable(argv[i]);
		add_fabric(i - FIRST_CABLE, *argv[ROUTER], argv[CAPTURES],
			   text_to_number(argv[BYTES], 0));
	}
	for (unsigned int n = 0; n < nic_count; n++) {
		line_init(&nics[n].out.line, n);
		line_init(&nics[n].in.line, REQUEST_MOST_NICS + n);
		nics[n].sent.fd = open_pipe(text_format("sent%u", n).text);
		nics[n].arriving.fd = open_pipe(text_format("arriving%u", n).text);
	}
	requests.fd = open_pipe("cables.out");
	replies.fd = open_pipe("cables.in");
	monitor_commands = open_pipe("monitor.in");
	monitor_output = open_pipe("monitor.out");
	for (;;)
		take_turn();
}
