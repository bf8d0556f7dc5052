/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Opening, connecting and closing, with the first calls that fabtests makes. */
#include <signal.h>
#include <unistd.h>

#include "shared.h"

#define QUEUE_SIZE 16
#define CONTROL_SIZE 256

/* An RDM client's first message. */
struct greeting {
	pid_t pid;
	char name[FI_NAME_MAX];
};

static char *copy_of(const char *text)
{
	return text ? strdup(text) : NULL;
}

struct fi_info *ft_hints(void)
{
	struct fi_info *hints = fi_allocinfo();

	if (!hints)
		abort();
	hints->caps = FI_MSG | FI_RMA | (ft_options.collective ? FI_COLLECTIVE : 0);
	hints->mode = FI_RX_CQ_DATA;
	hints->ep_attr->type = ft_options.type;
	hints->tx_attr->size = hints->rx_attr->size = QUEUE_SIZE;
	hints->domain_attr->mr_mode =
		FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
	hints->domain_attr->name = copy_of(ft_options.domain);
	hints->fabric_attr->name = copy_of(ft_options.fabric);
	hints->fabric_attr->prov_name = copy_of(ft_options.provider);
	return hints;
}

/* A client learns its source from a request of its own, and feeds the answer back. */
static int add_source(struct fi_info *hints)
{
	struct fi_info *own;

	FT_TRY(fi_getinfo(FT_API, ft_options.source, NULL, FI_SOURCE, hints, &own));
	hints->addr_format = own->addr_format;
	hints->src_addr = own->src_addr;
	hints->src_addrlen = own->src_addrlen;
	own->src_addr = NULL;
	fi_freeinfo(own);
	return 0;
}

/* Plain verbs finds nothing if a signal interrupts its wait for an address. */
static int getinfo_despite_signals(const char *node, const struct fi_info *hints,
				   struct fi_info **info)
{
	int ret, tries = 20;

	do {
		errno = 0;
		ret = fi_getinfo(FT_API, node ? node : ft_options.source, ft_options.port,
				 node ? 0 : FI_SOURCE, hints, info);
	} while (ret == -FI_ENODATA && errno == EINTR && --tries);
	return ret;
}

int ft_getinfo(const char *node, struct fi_info **info)
{
	struct fi_info *hints = ft_hints();
	int ret = node && ft_options.source ? add_source(hints) : 0;

	if (!ret)
		ret = getinfo_despite_signals(node, hints, info);
	fi_freeinfo(hints);
	if (ret)
		ft_complain("fi_getinfo", ret);
	return ret;
}

static int open_eq(struct fid_fabric *fabric, struct fid_eq **eq)
{
	struct fi_eq_attr attr = { .wait_obj = FI_WAIT_UNSPEC };

	return fi_eq_open(fabric, &attr, eq, NULL);
}

static int await_event(struct fid_eq *eq, uint32_t wanted, struct fi_eq_cm_entry *entry)
{
	int64_t deadline = ft_now_ms() + FT_TIMEOUT_MS;
	struct fi_eq_err_entry error = { 0 };
	uint32_t event;
	ssize_t ret;

	do
		ret = fi_eq_sread(eq, &event, entry, sizeof(*entry), FT_TIMEOUT_MS, 0);
	while ((ret == -FI_EAGAIN || ret == -FI_EINTR) && ft_now_ms() < deadline);
	if (ret == -FI_EAVAIL && fi_eq_readerr(eq, &error, 0) > 0)
		ret = -abs(error.err);
	if (ret < 0)
		return ft_complain("waiting for a connection event", (int)ret);
	FT_EXPECT(event == wanted);
	return 0;
}

int ft_listen(struct ft_listener *listener)
{
	int backlog = 1024;

	FT_TRY(ft_getinfo(NULL, &listener->info));
	FT_TRY(fi_fabric(listener->info->fabric_attr, &listener->fabric, NULL));
	FT_TRY(open_eq(listener->fabric, &listener->eq));
	FT_TRY(fi_passive_ep(listener->fabric, listener->info, &listener->pep, NULL));
	FT_TRY(fi_control(&listener->pep->fid, FI_BACKLOG, &backlog));
	FT_TRY(fi_pep_bind(listener->pep, &listener->eq->fid, 0));
	FT_TRY(fi_listen(listener->pep));
	return 0;
}

int ft_next_request(struct ft_listener *listener, struct fi_info **request)
{
	struct fi_eq_cm_entry entry;

	FT_TRY(await_event(listener->eq, FI_CONNREQ, &entry));
	*request = entry.info;
	return 0;
}

int ft_open_domain(struct ft_link *link)
{
	struct fi_cq_attr cq_attr = {
		.format = FI_CQ_FORMAT_DATA,
		.size = 4UL * QUEUE_SIZE,
		.wait_obj = link->info->ep_attr->type == FI_EP_MSG ? FI_WAIT_UNSPEC : FI_WAIT_NONE,
	};

	if (!link->fabric) {
		FT_TRY(fi_fabric(link->info->fabric_attr, &link->fabric, NULL));
		link->owns_fabric = true;
	}
	FT_TRY(open_eq(link->fabric, &link->eq));
	FT_TRY(fi_domain(link->fabric, link->info, &link->domain, NULL));
	FT_TRY(fi_cq_open(link->domain, &cq_attr, &link->cq, NULL));

	link->buffer_size = ft_options.size < CONTROL_SIZE ? CONTROL_SIZE : ft_options.size;
	link->tx = calloc(3, link->buffer_size);
	FT_EXPECT(link->tx);
	link->rx = link->tx + link->buffer_size;
	link->target = link->rx + link->buffer_size;
	FT_TRY(fi_mr_reg(link->domain, link->tx, 3 * link->buffer_size,
			 FI_SEND | FI_RECV | FI_READ | FI_WRITE | FI_REMOTE_READ | FI_REMOTE_WRITE,
			 0, 0, 0, &link->mr, NULL));
	return 0;
}

int ft_open_endpoint(struct ft_link *link)
{
	struct fi_av_attr av_attr = { .type = FI_AV_TABLE };

	/* First, since rxm 1.17 crashes on closing an endpoint that has none. */
	if (link->info->ep_attr->type == FI_EP_RDM)
		FT_TRY(fi_av_open(link->domain, &av_attr, &link->av, NULL));
	FT_TRY(fi_endpoint(link->domain, link->info, &link->ep, NULL));
	FT_TRY(fi_ep_bind(link->ep, link->av ? &link->av->fid : &link->eq->fid, 0));
	FT_TRY(fi_ep_bind(link->ep, &link->cq->fid, FI_TRANSMIT | FI_RECV));
	FT_TRY(fi_enable(link->ep));
	/* Two, so that one is always posted while the other is being read. */
	FT_TRY(ft_post_receive(link));
	return ft_post_receive(link);
}

int ft_accept(struct ft_listener *listener, struct fi_info *request, struct ft_link *link)
{
	struct fi_eq_cm_entry entry;
	int ret;

	link->info = request;
	link->fabric = listener->fabric;
	ret = ft_open_domain(link);
	if (!ret)
		ret = ft_open_endpoint(link);
	if (ret) {
		fi_reject(listener->pep, request->handle, NULL, 0);
		return ret;
	}
	FT_TRY(fi_accept(link->ep, NULL, 0));
	return await_event(link->eq, FI_CONNECTED, &entry);
}

int ft_connect(struct ft_link *link)
{
	struct fi_eq_cm_entry entry;
	struct greeting greeting = { getpid() };
	size_t length = sizeof(greeting.name);

	if (link->av) {
		FT_TRY(fi_av_insert(link->av, link->info->dest_addr, 1, &link->peer, 0, NULL));
		FT_TRY(fi_getname(&link->ep->fid, greeting.name, &length));
		FT_TRY(ft_send(link, &greeting, sizeof(greeting)));
		return ft_receive(link, &greeting, 1);
	}
	FT_TRY(fi_connect(link->ep, link->info->dest_addr, NULL, 0));
	return await_event(link->eq, FI_CONNECTED, &entry);
}

int ft_start_client(struct ft_link *link)
{
	FT_TRY(ft_getinfo(ft_options.server, &link->info));
	FT_TRY(ft_open_domain(link));
	/* NOLINTNEXTLINE(cert-env33-c): the command is the caller's own */
	FT_EXPECT(!ft_options.command || !system(ft_options.command));
	FT_TRY(ft_open_endpoint(link));
	return ft_connect(link);
}

int ft_start_server(struct ft_listener *listener, struct ft_link *link)
{
	struct fi_info *request = NULL;
	struct greeting greeting;

	if (ft_options.type == FI_EP_MSG) {
		if (!listener->pep)
			FT_TRY(ft_listen(listener));
		FT_TRY(ft_next_request(listener, &request));
		return ft_accept(listener, request, link);
	}
	FT_TRY(ft_getinfo(NULL, &link->info));
	FT_TRY(ft_open_domain(link));
	FT_TRY(ft_open_endpoint(link));
	FT_TRY(ft_receive(link, &greeting, sizeof(greeting)));
	FT_TRY(fi_av_insert(link->av, greeting.name, 1, &link->peer, 0, NULL));
	link->client = greeting.pid;
	return ft_send(link, &greeting, 1);
}

/*
 * RDM has no event for a peer's end, but the client is on this host. rxm crashes on a shutdown
 * that it sees before the peer's last message, so the queue is read only once all has arrived.
 */
static int await_client_exit(struct ft_link *link)
{
	int64_t deadline = ft_now_ms() + FT_TIMEOUT_MS;

	while (!kill(link->client, 0) || errno == EPERM) {
		if (ft_now_ms() > deadline)
			return ft_complain("waiting for the client to exit", -FI_ETIMEDOUT);
		usleep(1000);
	}
	return ft_progress(link);
}

int ft_await_shutdown(struct ft_link *link)
{
	struct fi_eq_cm_entry entry;

	return link->av ? await_client_exit(link) : await_event(link->eq, FI_SHUTDOWN, &entry);
}

#define CLOSE(object)                                               \
	do {                                                        \
		if ((object) && fi_close(&(object)->fid)) {         \
			ft_complain("closing " #object, -FI_EBUSY); \
			abort();                                    \
		}                                                   \
	} while (0)

void ft_close(struct ft_link *link)
{
	CLOSE(link->ep);
	CLOSE(link->mr);
	CLOSE(link->av);
	CLOSE(link->cq);
	CLOSE(link->domain);
	CLOSE(link->eq);
	if (link->owns_fabric)
		CLOSE(link->fabric);
	fi_freeinfo(link->info);
	free(link->tx);
	memset(link, 0, sizeof(*link));
}

void ft_close_listener(struct ft_listener *listener)
{
	CLOSE(listener->pep);
	CLOSE(listener->eq);
	CLOSE(listener->fabric);
	fi_freeinfo(listener->info);
	memset(listener, 0, sizeof(*listener));
}
