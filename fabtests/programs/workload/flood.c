/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Traffic that is no RDMA. */
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "workload.h"

/* A datagram every .count milliseconds, each of which is received. */
void run_udp(const struct step *step)
{
	int sender = socket(step->from.ss_family, SOCK_DGRAM, 0),
	    receiver = socket(step->to.ss_family, SOCK_DGRAM, 0);
	struct sockaddr_storage to = step->to;
	char *buffer = calloc(1, step->bytes + 1);
	socklen_t length = sizeof(to);

	MUST(buffer && !bind(sender, (const struct sockaddr *)&step->from, sizeof(step->from)));
	MUST(!bind(receiver, (struct sockaddr *)&to, length) &&
	     !getsockname(receiver, (struct sockaddr *)&to, &length));
	if (to.ss_family == AF_INET6)
		((struct sockaddr_in6 *)&to)->sin6_scope_id =
			((const struct sockaddr_in6 *)&step->from)->sin6_scope_id;
	for (int ms = 0; ms < step->hold_ms; ms += step->count) {
		MUST(sendto(sender, buffer, step->bytes, 0, (struct sockaddr *)&to, length) > 0);
		usleep((useconds_t)step->count * 1000);
		while (recv(receiver, buffer, step->bytes, MSG_DONTWAIT) > 0)
			continue;
	}
	free(buffer);
}
