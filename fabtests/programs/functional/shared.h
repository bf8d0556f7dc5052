/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the functional programs have in common. They use the public libfabric API alone. */
#ifndef FT_SHARED_H
#define FT_SHARED_H

#include <rdma/fabric.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FT_API FI_VERSION(1, 17)
#define FT_TIMEOUT_MS 60000

/* Returns the error of a call that fails, having named it. */
#define FT_TRY(call)                                \
	do {                                        \
		int ft_ret = (int)(call);           \
		if (ft_ret < 0) {                   \
			ft_complain(#call, ft_ret); \
			return ft_ret;              \
		}                                   \
	} while (0)

#define FT_EXPECT(condition)                                                    \
	do {                                                                    \
		if (!(condition))                                               \
			return ft_complain("expected " #condition, -FI_EOTHER); \
	} while (0)

/* Posts an operation, and drives progress while the provider is not ready for it. */
#define FT_POST(link, call)                                                             \
	do {                                                                            \
		int64_t ft_deadline = ft_now_ms() + FT_TIMEOUT_MS;                      \
		ssize_t ft_posted;                                                      \
		while ((ft_posted = (call)) == -FI_EAGAIN && ft_now_ms() < ft_deadline) \
			FT_TRY(ft_progress(link));                                      \
		if (ft_posted)                                                          \
			return ft_complain(#call, (int)ft_posted);                      \
	} while (0)

struct ft_options {
	const char *source, *server, *fabric, *domain, *provider, *operation, *port, *command;
	enum fi_ep_type type;
	size_t size;
	int iterations, threads;
	bool keep, collective;
};

extern struct ft_options ft_options;

/* A fabric with a passive endpoint. */
struct ft_listener {
	struct fi_info *info;
	struct fid_fabric *fabric;
	struct fid_eq *eq;
	struct fid_pep *pep;
};

/* An endpoint with all that it needs. Each buffer holds ft_options.size bytes at least. */
struct ft_link {
	struct fi_info *info;
	struct fid_fabric *fabric;
	bool owns_fabric;
	struct fid_eq *eq;
	struct fid_domain *domain;
	struct fid_cq *cq;
	struct fid_av *av;
	struct fid_ep *ep;
	struct fid_mr *mr;
	fi_addr_t peer;
	pid_t client; /* of an RDM server */
	uint8_t *tx, *rx, *target;
	size_t buffer_size;
	int sent, received, notified; /* completions that nobody has waited for yet */
	uint64_t data;
};

/* options.c: exits on wrong usage. */
void ft_parse_options(int argc, char **argv, const char *purpose);
int ft_complain(const char *what, int error);
int64_t ft_now_ms(void);

/* setup.c. After an error, ft_close() and ft_close_listener() free what was made. */
struct fi_info *ft_hints(void);
/* With @node NULL, the request of a server. */
int ft_getinfo(const char *node, struct fi_info **info);
int ft_listen(struct ft_listener *listener);
int ft_next_request(struct ft_listener *listener, struct fi_info **request);
int ft_accept(struct ft_listener *listener, struct fi_info *request, struct ft_link *link);
int ft_open_domain(struct ft_link *link);
int ft_open_endpoint(struct ft_link *link);
int ft_connect(struct ft_link *link);
/* All the steps of a client, or of a server with one client. */
int ft_start_client(struct ft_link *link);
int ft_start_server(struct ft_listener *listener, struct ft_link *link);
/* An iWARP send completes before it arrives, so the last sender lets its peer close first. */
int ft_await_shutdown(struct ft_link *link);
void ft_close(struct ft_link *link);
void ft_close_listener(struct ft_listener *listener);

/* transfer.c */
int ft_progress(struct ft_link *link);
int ft_wait(struct ft_link *link, int *completions);
int ft_post_receive(struct ft_link *link);
int ft_send(struct ft_link *link, const void *message, size_t length);
int ft_receive(struct ft_link *link, void *message, size_t length);
void ft_fill(uint8_t *buffer, size_t length, uint64_t seed);
int ft_check(const uint8_t *buffer, size_t length, uint64_t seed);
/* One checked message of ft_options.size bytes each way; the client sends first. */
int ft_exchange(struct ft_link *link, bool is_client, uint64_t seed);

#endif
