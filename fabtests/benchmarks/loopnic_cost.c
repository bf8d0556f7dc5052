/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sets up connections and writes over them. callgrind counts the functions named measured_*. */
#include <time.h>
#include <unistd.h>

#include "shared.h"

#define MEASURED __attribute__((noinline, used))
#define CONNECTIONS 8
#define DEPTH 8
/* Long enough for an operation to complete, so that no instruction goes on polling for it. */
#define SETTLE_US 20000
/* Long enough for the layer to read the host again. */
#define STALE_US 1100000

struct window {
	uint64_t address, key;
};

static struct window remote;

static double now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static ssize_t post_write(struct ft_link *link)
{
	return fi_write(link->ep, link->tx, ft_options.size, fi_mr_desc(link->mr), 0,
			remote.address, remote.key, NULL);
}

MEASURED static int measured_setup(struct ft_link *link)
{
	return ft_start_client(link);
}

MEASURED static ssize_t measured_post(struct ft_link *link)
{
	return post_write(link);
}

MEASURED static ssize_t measured_reap(struct ft_link *link)
{
	struct fi_cq_data_entry entry;

	return fi_cq_read(link->cq, &entry, 1);
}

static int count_operations(struct ft_link *link)
{
	for (int i = 0; i < ft_options.iterations; i++) {
		FT_TRY(measured_post(link));
		usleep(SETTLE_US);
		FT_EXPECT(measured_reap(link) == 1);
	}
	return 0;
}

/* Returns the microseconds that each write took. */
static int time_writes(struct ft_link *link, int depth, double *each_us)
{
	double start = now_us();

	for (int i = 0; i < ft_options.iterations + depth; i++) {
		if (i >= depth)
			FT_TRY(ft_wait(link, &link->sent));
		if (i < ft_options.iterations)
			FT_TRY(post_write(link));
	}
	*each_us = (now_us() - start) / ft_options.iterations;
	return 0;
}

static int call(struct ft_link *link)
{
	bool counts = !strcmp(ft_options.operation, "count");
	double setup_us = 0, latency_us, gap_us;

	for (int i = 0; i < CONNECTIONS; i++) {
		ft_close(link);
		if (counts && i == CONNECTIONS - 1)
			usleep(STALE_US);
		setup_us = now_us();
		FT_TRY(measured_setup(link));
		setup_us = now_us() - setup_us;
		FT_TRY(ft_send(link, &remote, 1));
		FT_TRY(ft_receive(link, &remote, sizeof(remote)));
	}
	if (counts)
		return count_operations(link);

	FT_TRY(time_writes(link, 1, &latency_us));
	FT_TRY(time_writes(link, DEPTH, &gap_us));
	printf("%.0f %.0f %.2f\n", setup_us, latency_us, (double)ft_options.size / gap_us);
	return 0;
}

static int serve(struct ft_listener *listener, struct ft_link *link)
{
	for (int i = 0; i < CONNECTIONS; i++) {
		FT_TRY(ft_start_server(listener, link));
		FT_TRY(ft_receive(link, &remote, 1));
		remote = (struct window){ (uintptr_t)link->target, fi_mr_key(link->mr) };
		FT_TRY(ft_send(link, &remote, sizeof(remote)));
		FT_TRY(ft_await_shutdown(link));
		ft_close(link);
	}
	return 0;
}

int main(int argc, char **argv)
{
	struct ft_listener listener = { 0 };
	struct ft_link link = { 0 };
	int ret;

	ft_parse_options(argc, argv,
			 "Prints set-up us, latency us and MB/s; -o count suits callgrind.");
	ret = ft_options.server ? call(&link) : serve(&listener, &link);
	ft_close(&link);
	ft_close_listener(&listener);
	return ret ? 1 : 0;
}
