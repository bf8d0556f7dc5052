/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <dlfcn.h>
#include <pthread.h>
#include <rdma/rdma_cma.h>

#include "../functional/shared.h"
#include "habits.h"

static void *serve(void *listener)
{
	struct ft_link link = { 0 };

	MUST(!ft_start_server(listener, &link) && !ft_exchange(&link, false, 0));
	MUST(!ft_await_shutdown(&link));
	ft_close(&link);
	return NULL;
}

static void transfer(const char *server, const char *client)
{
	struct ft_listener listener = { 0 };
	struct ft_link link = { 0 };
	pthread_t thread;

	ft_options.source = server;
	MUST(!ft_listen(&listener));
	ft_options.server = server;
	ft_options.source = client;
	MUST(!pthread_create(&thread, NULL, serve, &listener));
	MUST(!ft_start_client(&link) && !ft_exchange(&link, true, 0));
	ft_close(&link);
	MUST(!pthread_join(thread, NULL));
	ft_close_listener(&listener);
}

static struct rdma_cm_id *bound_id(struct rdma_event_channel *channel)
{
	struct sockaddr_in any = { .sin_family = AF_INET };
	struct rdma_cm_id *id;

	MUST(!rdma_create_id(channel, &id, NULL, RDMA_PS_TCP));
	MUST(!rdma_bind_addr(id, (struct sockaddr *)&any));
	return id;
}

static void listen_briefly(struct rdma_cm_id *id)
{
	uint16_t port = rdma_get_src_port(id);

	MUST(!rdma_listen(id, 1) && rdma_get_src_port(id) == port);
	MUST(rdma_get_local_addr(id)->sa_family == AF_INET);
	MUST(!rdma_destroy_id(id));
}

static void discover(void)
{
	struct rdma_event_channel *channel = rdma_create_event_channel();
	struct rdma_cm_id *id = bound_id(NULL);
	struct fi_info *info;

	/* This closes the channel that the id was bound on. */
	MUST(channel && !rdma_migrate_id(id, channel));
	listen_briefly(id);
	rdma_destroy_event_channel(channel);

	ibv_free_device_list(ibv_get_device_list(NULL));
	MUST(!ft_getinfo(ft_options.server, &info));
	fi_freeinfo(info);
}

static void print_first_device(void)
{
	struct ibv_device **list = ibv_get_device_list(NULL);

	MUST(list && *list);
	puts(list[0]->name);
	ibv_free_device_list(list);
}

static void listen_twice(void (*between)(void))
{
	struct rdma_event_channel *channel = rdma_create_event_channel();

	MUST(channel);
	listen_briefly(bound_id(channel));
	between();
	listen_briefly(bound_id(channel));
	rdma_destroy_event_channel(channel);
}

/* It returns nothing, since a tail call would make the program the caller. */
static void look_up(const char *name, void **found)
{
	*found = dlsym(RTLD_DEFAULT, name);
}

__attribute__((visibility("default"))) const struct habits_plugin habits_plugin = {
	.transfer = transfer,
	.discover = discover,
	.print_first_device = print_first_device,
	.listen_twice = listen_twice,
	.look_up = look_up,
};
