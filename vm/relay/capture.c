/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Without libpcap, since a checkout compiles the relay with nothing but a C compiler. */
#include "capture.h"

#include <err.h>
#include <fcntl.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <unistd.h>

#define PCAP_MAGIC 0xa1b2c3d4
#define PCAP_VERSION (2 | 4 << 16)
#define PCAP_ETHERNET 1

struct capture capture_open(const char *path, uint32_t most_bytes)
{
	const uint32_t header[] = { PCAP_MAGIC, PCAP_VERSION, 0, 0, most_bytes, PCAP_ETHERNET };
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);

	if (fd < 0 || write(fd, header, sizeof(header)) < 0)
		err(1, "%s", path);
	return (struct capture){ fd, most_bytes };
}

void capture_write(const struct capture *capture, const uint8_t *frame, size_t length)
{
	uint32_t kept = length < capture->most_bytes ? length : capture->most_bytes;
	uint32_t header[] = { 0, 0, kept, length };
	const struct iovec parts[] = { { header, sizeof(header) }, { (void *)frame, kept } };
	struct timeval now;

	if (!kept)
		return;
	gettimeofday(&now, NULL);
	header[0] = now.tv_sec;
	header[1] = now.tv_usec;
	if (writev(capture->fd, parts, ARRAY_SIZE(parts)) < 0)
		err(1, "the capture of a switch");
}
