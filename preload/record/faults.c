/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Calls that show why a program will hang or fail. */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "../preload.h"

#undef ibv_query_port

void preload_check_path_mtu(const struct ibv_qp *qp, int port, enum ibv_mtu path_mtu)
{
	int error = errno;
	__typeof__(ibv_query_port) *query_port = REAL_VERBS(ibv_query_port);
	struct ibv_port_attr attr = { 0 };

	if (query_port && !query_port(qp->context, (uint8_t)port, (void *)&attr) &&
	    path_mtu > attr.active_mtu && path_mtu <= IBV_MTU_4096) {
		struct rig_note note = preload_note(RIG_NOTE_LARGE_MTU, qp->context);

		note.port = (uint8_t)port;
		note.path_mtu = (uint16_t)(128 << path_mtu);
		note.port_mtu = (uint16_t)(128 << attr.active_mtu);
		preload_send(&note);
	}
	errno = error;
}

void preload_check_bind(const struct sockaddr *address, int protocol)
{
	struct rig_note note = { .kind = RIG_NOTE_PORT_TAKEN,
				 .protocol = (uint16_t)protocol,
				 .error = (uint16_t)errno };

	/* The second is what rdma_cm says if the any-address is in the way. */
	if ((errno != EADDRINUSE && errno != EADDRNOTAVAIL) || !address ||
	    (address->sa_family != AF_INET && address->sa_family != AF_INET6))
		return;
	/* The port has the same place in both families. */
	memcpy(&note.local, address, sizeof(note.local.in));
	preload_send(&note);
}

PRELOAD_EXPORT int bind(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
	static _Atomic(__typeof__(bind) *) real;
	int ret, protocol = 0;

	if (!real)
		real = dlsym(RTLD_NEXT, "bind");
	ret = real(fd, addr, len);
	if (ret && errno == EADDRINUSE &&
	    !getsockopt(fd, SOL_SOCKET, SO_PROTOCOL, &protocol, &(socklen_t){ sizeof(protocol) }))
		preload_check_bind(addr.__sockaddr__, protocol);
	return ret;
}

void loopnic_tell_run(enum rig_finding_id id, const char *message, const char *fix)
{
	struct rig_note_ring *ring = preload_ring();

	if (!ring || atomic_exchange(&ring->error.is_taken, true))
		return;
	ring->error.id = id;
	memccpy(ring->error.message, message, '\0', sizeof(ring->error.message));
	/* Half a fix could do harm. */
	if (strlen(fix) < sizeof(ring->error.fix))
		memccpy(ring->error.fix, fix, '\0', sizeof(ring->error.fix));
	ring->error.is_written = true;
}
