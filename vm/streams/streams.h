/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Joins the guest's command to fi_loopnic_vm's standard streams. A bare virtio port has no end of
 * file and no window size, and loses what a slow reader has not taken when the guest powers off.
 * So the two sides exchange messages: input on one port, and all else on another, where input that
 * nobody reads cannot hold it up.
 */
#ifndef STREAMS_H
#define STREAMS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <termios.h>

#define STREAMS_FAILED 125

enum stream { STREAM_IN, STREAM_OUT, STREAM_ERROR, STREAM_TERMINAL, STREAMS };

enum message_kind {
	MESSAGE_DATA,	/* no bytes mean the end of input */
	MESSAGE_BEGIN,	/* the guest asks, and is given a layout */
	MESSAGE_RESIZE, /* the window's new size */
	MESSAGE_CLOSE,	/* this stream has lost its reader */
	MESSAGE_END,	/* the guest has sent all; it is echoed once all has been written */
};

struct layout {
	/* What each of the command's three descriptors is; STREAMS for /dev/null. */
	enum stream stream[3];
	struct termios modes;
	struct winsize window;
};

/* Every message ends within one write of the guest's virtio driver. */
struct message {
	uint16_t kind, stream;
	uint32_t length;
	union {
		char bytes[32768 - 8];
		struct layout layout;
		struct winsize window;
	};
};

bool write_all(int fd, const void *bytes, size_t length);
bool message_send(int fd, const struct message *message);
bool message_receive(int fd, struct message *message);
/* Fills a message with what @fd has now. Returns false at its end. */
bool message_fill(struct message *message, enum stream stream, int fd);

int serve_outside(const char *folder, bool pass_input);
int serve_inside(char **command);

#endif
