/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Apart from the sockets, since libnl's headers bring the C library's shorter struct tcp_info. */
#include "evidence/sources.h"

#include <linux/tcp.h>
#include <string.h>

void read_tcp_info(const void *data, size_t size, struct tcp_socket *socket)
{
	struct tcp_info info = { 0 };

	memcpy(&info, data, size < sizeof(info) ? size : sizeof(info));
	socket->path_mtu = info.tcpi_pmtu;
	socket->bytes = info.tcpi_bytes_sent;
	socket->segments = info.tcpi_segs_out;
	socket->new_bytes = info.tcpi_bytes_sent - info.tcpi_bytes_retrans;
	socket->segments_received = info.tcpi_segs_in;
	socket->bytes_received = info.tcpi_bytes_received;
	socket->data_segments_received = info.tcpi_data_segs_in;
	/* The count of repeats includes those of SYN and FIN, so with repeated data this is a lower
	 * bound. */
	if (!info.tcpi_bytes_retrans)
		socket->new_data_segments = info.tcpi_data_segs_out;
	else if (info.tcpi_data_segs_out > info.tcpi_total_retrans)
		socket->new_data_segments = info.tcpi_data_segs_out - info.tcpi_total_retrans;
}
