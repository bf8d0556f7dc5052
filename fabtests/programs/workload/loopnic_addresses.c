/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: loopnic_addresses 4|6
 * Connects to itself through localhost as socket programs do, with both ends bound to the
 * any-address and port 0. It prints the addresses that each end sees, and the devices.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <rdma/rdma_verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(condition) ((condition) ? (void)0 : (perror(#condition), exit(1)))
#define WAIT_MS 5000

static struct rdma_event_channel *channel;
static char message[1024];

static struct sockaddr_storage address_of(int family, int flags, int port)
{
	struct addrinfo hints = { .ai_family = family, .ai_flags = flags }, *answer;
	struct sockaddr_storage address = { 0 };
	char service[8];

	snprintf(service, sizeof(service), "%d", port);
	MUST(!getaddrinfo(NULL, service, &hints, &answer));
	memcpy(&address, answer->ai_addr, answer->ai_addrlen);
	freeaddrinfo(answer);
	return address;
}

static struct rdma_cm_id *bound_id(int family)
{
	struct sockaddr_storage any = address_of(family, AI_PASSIVE, 0);
	struct rdma_cm_id *id;

	MUST(!rdma_create_id(channel, &id, NULL, RDMA_PS_TCP));
	MUST(!rdma_bind_addr(id, (struct sockaddr *)&any));
	MUST(rdma_get_src_port(id));
	return id;
}

static struct rdma_cm_id *await(enum rdma_cm_event_type type)
{
	struct rdma_cm_event *event;
	struct rdma_cm_id *id;

	MUST(!rdma_get_cm_event(channel, &event) && event->event == type);
	id = event->id;
	rdma_ack_cm_event(event);
	return id;
}

static struct ibv_mr *prepare(struct rdma_cm_id *id)
{
	struct ibv_qp_init_attr attr = { .cap = { 1, 1, 1, 1 }, .qp_type = IBV_QPT_RC };
	struct ibv_mr *mr;

	MUST(!rdma_create_qp(id, NULL, &attr));
	mr = rdma_reg_msgs(id, message, sizeof(message));
	MUST(mr && !rdma_post_recv(id, NULL, message, sizeof(message), mr));
	return mr;
}

static void finish(struct rdma_cm_id *id, struct ibv_mr *mr)
{
	rdma_destroy_qp(id);
	MUST(!rdma_dereg_mr(mr) && !rdma_destroy_id(id));
}

static void print_address(const struct sockaddr *address)
{
	char host[NI_MAXHOST];

	MUST(!getnameinfo(address, sizeof(struct sockaddr_storage), host, sizeof(host), NULL, 0,
			  NI_NUMERICHOST));
	printf(" %s", host);
}

static void print_end(const char *name, struct rdma_cm_id *id)
{
	printf("%s %s", name, id->verbs->device->name);
	print_address(rdma_get_local_addr(id));
	print_address(rdma_get_peer_addr(id));
	printf("\n");
}

int main(int argc, char **argv)
{
	int family = argc > 1 && !strcmp(argv[1], "6") ? AF_INET6 : AF_INET;
	struct rdma_cm_id *listener, *connector, *acceptor, *rival;
	struct sockaddr_storage address;
	uint16_t connector_port;
	struct ibv_mr *mr, *landing;
	struct ibv_wc wc;

	channel = rdma_create_event_channel();
	MUST(channel);
	listener = bound_id(family);
	connector = bound_id(family);
	connector_port = rdma_get_src_port(connector);

	address = address_of(family, AI_PASSIVE, ntohs(rdma_get_src_port(listener)));
	MUST(!rdma_create_id(channel, &rival, NULL, RDMA_PS_TCP));
	MUST(rdma_bind_addr(rival, (struct sockaddr *)&address) &&
	     (errno == EADDRINUSE || errno == EADDRNOTAVAIL));

	address = address_of(family, 0, ntohs(rdma_get_src_port(listener)));
	MUST(!rdma_listen(listener, 1));
	MUST(rdma_get_local_addr(listener)->sa_family == family);
	MUST(!rdma_resolve_addr(connector, NULL, (struct sockaddr *)&address, WAIT_MS));
	await(RDMA_CM_EVENT_ADDR_RESOLVED);
	MUST(!rdma_resolve_route(connector, WAIT_MS));
	await(RDMA_CM_EVENT_ROUTE_RESOLVED);
	mr = prepare(connector);
	MUST(!rdma_connect(connector, NULL));
	acceptor = await(RDMA_CM_EVENT_CONNECT_REQUEST);
	landing = prepare(acceptor);
	MUST(!rdma_accept(acceptor, NULL));
	await(RDMA_CM_EVENT_ESTABLISHED);
	await(RDMA_CM_EVENT_ESTABLISHED);
	MUST(!rdma_post_send(connector, NULL, message, sizeof(message), mr, 0));
	MUST(rdma_get_recv_comp(acceptor, &wc) == 1 && !wc.status);

	MUST(rdma_get_src_port(connector) == connector_port);
	MUST(rdma_get_dst_port(acceptor) == connector_port);
	print_end("connector", connector);
	print_end("acceptor", acceptor);
	finish(connector, mr);
	finish(acceptor, landing);
	MUST(!rdma_destroy_id(rival) && !rdma_destroy_id(listener));
	return 0;
}
