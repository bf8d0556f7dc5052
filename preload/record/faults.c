/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Calls that show why a program will hang or fail. */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "../preload.h"
#include "observe/observe.h"

#undef ibv_query_port

void preload_check_path_mtu(const struct ibv_qp *qp, int port, enum ibv_mtu path_mtu)
{
	int error = errno;
	__typeof__(ibv_query_port) *query_port = REAL_VERBS(ibv_query_port);
	struct ibv_port_attr attr = { 0 };

	if (query_port && !query_port(qp->context, (uint8_t)port, (void *)&attr) &&
	    path_mtu > attr.active_mtu && path_mtu <= IBV_MTU_4096) {
		struct record record = preload_record(RECORD_LARGE_MTU, qp->context);

		record.port = (uint8_t)port;
		record.path_mtu = (uint16_t)(128 << path_mtu);
		record.port_mtu = (uint16_t)(128 << attr.active_mtu);
		preload_send(&record);
	}
	errno = error;
}

static void copy_address(union ip_sockaddr *to, const struct sockaddr *from)
{
	if (from && from->sa_family == AF_INET)
		memcpy(to, from, sizeof(to->in));
	else if (from && from->sa_family == AF_INET6)
		memcpy(to, from, sizeof(to->in6));
}

static int64_t limit_behind(int error)
{
	bool is_memlock = (error == ENOMEM || error == EPERM) && !is_capable(CAP_IPC_LOCK);
	struct rlimit limit;

	if ((!is_memlock && error != EMFILE) ||
	    getrlimit(is_memlock ? RLIMIT_MEMLOCK : RLIMIT_NOFILE, &limit) ||
	    limit.rlim_cur > INT64_MAX)
		return UNLIMITED;
	return (int64_t)limit.rlim_cur;
}

static void record_failure(int error, const struct preload_call *call)
{
	struct record record = preload_record(RECORD_FAILED, call->context);
	struct call_failure *failure = &record.failure;

	*failure = (struct call_failure){ .error = (uint16_t)error,
					  .rejection = (uint16_t)call->rejection,
					  .protocol = (uint16_t)call->protocol,
					  .has_vector = call->vector != NULL,
					  .limit = limit_behind(error) };
	memccpy(failure->call, call->name, '\0', sizeof(failure->call));
	memccpy(failure->program, program_invocation_short_name, '\0', sizeof(failure->program));
	record.port = (uint8_t)(call->vector ? call->vector->port_num : call->port) ?: 1;
	copy_address(&record.local, call->local);
	copy_address(&record.remote, call->remote);
	if (call->vector) {
		failure->gid_index = call->vector->grh.sgid_index;
		preload_describe_path(&record, call->context, call->vector);
	}
	preload_send(&record);
}

/* Programs try sizes and port numbers until one works, so a later success cancels a failure. */
void preload_call_ended(int error, struct preload_call call)
{
	static atomic_bool has_failed;
	int saved = errno;

	if (error && error != EAGAIN && error != EINTR) {
		has_failed = true;
		record_failure(error, &call);
	} else if (!error && has_failed && atomic_exchange(&has_failed, false)) {
		struct record record = preload_record(RECORD_RECOVERED, NULL);

		preload_send(&record);
	}
	errno = saved;
}

PRELOAD_EXPORT int bind(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
	static _Atomic(__typeof__(bind) *) real;
	struct preload_call call = { __func__, .local = addr.__sockaddr__ };
	int ret;

	if (!real)
		real = dlsym(RTLD_NEXT, "bind");
	ret = real(fd, addr, len);
	/* Only these two results say that the address could be read. */
	if ((ret && errno != EADDRINUSE) || len < sizeof(struct sockaddr_in) ||
	    (call.local->sa_family != AF_INET && call.local->sa_family != AF_INET6))
		return ret;
	if (ret)
		getsockopt(fd, SOL_SOCKET, SO_PROTOCOL, &call.protocol,
			   &(socklen_t){ sizeof(call.protocol) });
	preload_call_ended(ret ? EADDRINUSE : 0, call);
	return ret;
}

void loopnic_tell_run(enum finding_id id, const char *message, const char *fix)
{
	struct record_ring *ring = preload_ring();

	if (!ring || atomic_exchange(&ring->error.is_taken, true))
		return;
	ring->error.id = id;
	memccpy(ring->error.message, message, '\0', sizeof(ring->error.message));
	/* Half a fix could do harm. */
	if (strlen(fix) < sizeof(ring->error.fix))
		memccpy(ring->error.fix, fix, '\0', sizeof(ring->error.fix));
	ring->error.is_written = true;
}
