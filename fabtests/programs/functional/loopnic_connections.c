/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Many connections from many threads, each from fi_getinfo to fi_close, with a check for leaks. */
#include <dirent.h>
#include <malloc.h>
#include <pthread.h>

#include "shared.h"

#if !__GLIBC_PREREQ(2, 33)
#define mallinfo2 mallinfo
#endif

/* Caches are warm after this many connections, so growth from then on is a leak. */
#define WARM_UP 20
/* The host's neighbours come and go. Run with glibc's tcache off, whose blocks count as in use. */
#define HEAP_SLACK 2048

struct usage {
	size_t heap, descriptors;
};

static struct ft_listener listener;
static pthread_barrier_t all_connected;

static struct usage measure_usage(void)
{
	struct usage usage = { .heap = mallinfo2().uordblks };
	DIR *folder = opendir("/proc/self/fd");

	while (folder && readdir(folder))
		usage.descriptors++;
	if (folder)
		closedir(folder);
	return usage;
}

static int check_usage(struct usage before)
{
	struct usage after = measure_usage();

	printf("heap %zu -> %zu bytes, descriptors %zu -> %zu\n", before.heap, after.heap,
	       before.descriptors, after.descriptors);
	FT_EXPECT(after.descriptors == before.descriptors);
	FT_EXPECT(after.heap <= before.heap + HEAP_SLACK);
	return 0;
}

static int make_connections(struct ft_link *links, int count)
{
	bool alone = ft_options.threads == 1 && !ft_options.keep;
	struct usage warm = { 0 };

	for (int i = 0; i < count; i++) {
		struct ft_link *link = &links[ft_options.keep ? i : 0];

		if (alone && i == WARM_UP)
			warm = measure_usage();
		FT_TRY(ft_options.server ? ft_start_client(link)
					 : ft_start_server(&listener, link));
		FT_TRY(ft_exchange(link, ft_options.server, 0));
		if (!ft_options.keep && !ft_options.server)
			FT_TRY(ft_await_shutdown(link));
		if (!ft_options.keep)
			ft_close(link);
	}
	return alone && count > WARM_UP ? check_usage(warm) : 0;
}

static void *work(void *argument)
{
	int count = *(int *)argument;
	struct ft_link *links = calloc((size_t)count + 1, sizeof(*links));

	/* At once, since the other threads would wait for this one at the barrier. */
	if (!links || make_connections(links, count))
		exit(1);
	pthread_barrier_wait(&all_connected);
	for (int i = 0; i < count; i++)
		ft_close(&links[i]);
	free(links);
	return NULL;
}

int main(int argc, char **argv)
{
	struct worker {
		pthread_t thread;
		int count;
	} * workers;
	int threads;

	ft_parse_options(argc, argv,
			 "Makes -I connections; the client spreads them over -T threads.");
	threads = ft_options.server ? ft_options.threads : 1;
	workers = calloc((size_t)threads, sizeof(*workers));
	if (!workers || pthread_barrier_init(&all_connected, NULL, (unsigned int)threads))
		abort();

	for (int i = 0; i < threads; i++) {
		workers[i].count = (ft_options.iterations + i) / threads;
		if (pthread_create(&workers[i].thread, NULL, work, &workers[i].count))
			abort();
	}
	for (int i = 0; i < threads; i++)
		pthread_join(workers[i].thread, NULL);

	printf("%d connections\n", ft_options.iterations);
	free(workers);
	ft_close_listener(&listener);
	return 0;
}
