/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <errno.h>
#include <poll.h>
#include <stddef.h>
#include <unistd.h>

#include "streams.h"

#define HEADER offsetof(struct message, bytes)

/* Another program may have left an inherited descriptor non-blocking. */
static bool may_retry(int fd, short event)
{
	if (errno == EAGAIN)
		return poll(&(struct pollfd){ fd, event }, 1, -1) > 0 || errno == EINTR;
	return errno == EINTR;
}

static size_t read_some(int fd, void *bytes, size_t length)
{
	ssize_t done;

	do
		done = read(fd, bytes, length);
	while (done < 0 && may_retry(fd, POLLIN));
	return done < 0 ? 0 : done;
}

static bool read_all(int fd, void *bytes, size_t length)
{
	for (size_t at = 0, done; at < length; at += done) {
		done = read_some(fd, (char *)bytes + at, length - at);
		if (!done)
			return false;
	}
	return true;
}

bool write_all(int fd, const void *bytes, size_t length)
{
	for (size_t at = 0; at < length;) {
		ssize_t done = write(fd, (const char *)bytes + at, length - at);

		if (done >= 0)
			at += done;
		else if (!may_retry(fd, POLLOUT))
			return false;
	}
	return true;
}

bool message_send(int fd, const struct message *message)
{
	return write_all(fd, message, HEADER + message->length);
}

bool message_receive(int fd, struct message *message)
{
	return read_all(fd, message, HEADER) && message->stream < STREAMS &&
	       message->length <= sizeof(message->bytes) &&
	       read_all(fd, message->bytes, message->length);
}

bool message_fill(struct message *message, enum stream stream, int fd)
{
	message->kind = MESSAGE_DATA;
	message->stream = stream;
	message->length = read_some(fd, message->bytes, sizeof(message->bytes));
	return message->length;
}
