/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "observe/netlink.h"

#include <errno.h>
#include <rdma/rdma_netlink.h>
#include <string.h>
#include <sys/time.h>

/* After the C library's headers, which these would clash with. */
#include <linux/inet_diag.h>
#include <linux/sock_diag.h>

/* The largest reply that the kernel builds; a buffer of this size saves a peek at each one. */
#define REPLY_SIZE 32768
#define REPLY_TIMEOUT_S 5

struct exchange {
	netlink_visit visit;
	void *context;
	int error;
	bool finished;
};

int netlink_open(int protocol, struct nl_sock **socket)
{
	struct timeval timeout = { .tv_sec = REPLY_TIMEOUT_S };
	int ret;

	*socket = nl_socket_alloc();
	if (!*socket)
		return -ENOMEM;
	errno = 0;
	if (nl_connect(*socket, protocol) < 0 ||
	    setsockopt(nl_socket_get_fd(*socket), SOL_SOCKET, SO_RCVTIMEO, &timeout,
		       sizeof(timeout))) {
		ret = errno ? -errno : -EIO;
		nl_socket_free(*socket);
		*socket = NULL;
		return ret;
	}
	nl_socket_set_msg_buf_size(*socket, REPLY_SIZE);
	nl_socket_disable_msg_peek(*socket);
	return 0;
}

struct nl_msg *netlink_request(int type, int flags, const void *header, size_t size)
{
	struct nl_msg *request = nlmsg_alloc_simple(type, flags);

	if (request && size && nlmsg_append(request, (void *)header, size, NLMSG_ALIGNTO)) {
		nlmsg_free(request);
		return NULL;
	}
	return request;
}

struct nl_msg *netlink_rdma_request(int command, int flags, int device_index)
{
	struct nl_msg *request =
		netlink_request(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), flags, NULL, 0);

	if (request && device_index >= 0 &&
	    nla_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, (uint32_t)device_index)) {
		nlmsg_free(request);
		return NULL;
	}
	return request;
}

struct nl_msg *netlink_chardev_request(int device_index)
{
	struct nl_msg *request = netlink_rdma_request(RDMA_NLDEV_CMD_GET_CHARDEV, 0, device_index);

	if (request && nla_put_string(request, RDMA_NLDEV_ATTR_CHARDEV_TYPE, "uverbs")) {
		nlmsg_free(request);
		return NULL;
	}
	return request;
}

/* After an error the replies are still read to their end, so that the socket stays usable. */
static int on_reply(struct nl_msg *reply, void *argument)
{
	struct exchange *exchange = argument;

	if (!exchange->error && exchange->visit)
		exchange->error = exchange->visit(nlmsg_hdr(reply), exchange->context);
	return NL_OK;
}

static int on_end(struct nl_msg *reply, void *argument)
{
	struct nlmsghdr *header = nlmsg_hdr(reply);
	struct exchange *exchange = argument;
	int status = 0;

	/* A dump that broke off says so here, and would otherwise pass for a short list. */
	if (nlmsg_datalen(header) >= (int)sizeof(status))
		memcpy(&status, nlmsg_data(header), sizeof(status));
	if (!exchange->error && status < 0)
		exchange->error = status;
	exchange->finished = true;
	return NL_STOP;
}

static int on_error(struct sockaddr_nl *from, struct nlmsgerr *error, void *argument)
{
	struct exchange *exchange = argument;

	exchange->error = error->error;
	exchange->finished = true;
	return NL_STOP;
}

static int on_interrupted_dump(struct nl_msg *reply, void *argument)
{
	((struct exchange *)argument)->error = -EINTR;
	return NL_OK;
}

int netlink_talk(struct nl_sock *socket, struct nl_msg *request, netlink_visit visit, void *context)
{
	struct exchange exchange = { .visit = visit, .context = context };
	struct nl_cb *callbacks;
	int ret;

	if (!request)
		return -ENOMEM;
	callbacks = nl_socket_get_cb(socket);
	nl_cb_set(callbacks, NL_CB_VALID, NL_CB_CUSTOM, on_reply, &exchange);
	nl_cb_set(callbacks, NL_CB_FINISH, NL_CB_CUSTOM, on_end, &exchange);
	nl_cb_set(callbacks, NL_CB_ACK, NL_CB_CUSTOM, on_end, &exchange);
	nl_cb_set(callbacks, NL_CB_DUMP_INTR, NL_CB_CUSTOM, on_interrupted_dump, &exchange);
	nl_cb_err(callbacks, NL_CB_CUSTOM, on_error, &exchange);

	ret = nl_send_auto(socket, request);
	while (ret >= 0 && !exchange.finished)
		ret = nl_recvmsgs(socket, callbacks);
	nl_cb_put(callbacks);
	nlmsg_free(request);

	if (exchange.finished)
		return exchange.error;
	if (ret == -NLE_NOMEM)
		return -ENOMEM;
	return ret == -NLE_AGAIN ? -ETIMEDOUT : -EIO;
}

int netlink_ask(int protocol, struct nl_msg *request, netlink_visit visit, void *context)
{
	struct nl_sock *socket;
	int ret = netlink_open(protocol, &socket);

	if (ret)
		nlmsg_free(request);
	else
		ret = netlink_talk(socket, request, visit, context);
	nl_socket_free(socket);
	return ret;
}

int netlink_dump_tcp(uint32_t states, netlink_visit visit, void *context)
{
	static const uint8_t families[] = { AF_INET, AF_INET6 };
	int ret = 0;

	for (size_t i = 0; !ret && i < ARRAY_SIZE(families); i++) {
		struct inet_diag_req_v2 wanted = {
			.sdiag_family = families[i],
			.sdiag_protocol = IPPROTO_TCP,
			.idiag_ext = 1 << (INET_DIAG_INFO - 1),
			.idiag_states = states,
		};

		ret = netlink_ask(
			NETLINK_SOCK_DIAG,
			netlink_request(SOCK_DIAG_BY_FAMILY, NLM_F_DUMP, &wanted, sizeof(wanted)),
			visit, context);
	}
	return ret;
}

struct nlattr *netlink_nested(const struct nlattr *parent, int type)
{
	return parent ? nla_find(nla_data(parent), nla_len(parent), type) : NULL;
}

uint32_t netlink_u32(const struct nlattr *attribute)
{
	return attribute ? nla_get_u32(attribute) : 0;
}

uint8_t netlink_u8(const struct nlattr *attribute)
{
	return attribute ? nla_get_u8(attribute) : 0;
}

struct ip_addr netlink_ip(int family, const struct nlattr *attribute)
{
	struct ip_addr ip = { 0 };

	if (attribute) {
		ip.family = family;
		nla_memcpy(ip.bytes, attribute, (int)ip_size(&ip));
	}
	return ip;
}

void netlink_copy_text(char *to, size_t size, const struct nlattr *attribute)
{
	*to = '\0';
	if (attribute)
		nla_strlcpy(to, attribute, size);
}
