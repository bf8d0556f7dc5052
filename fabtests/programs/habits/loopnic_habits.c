/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: loopnic_habits PLUGIN SERVER_ADDRESS CLIENT_ADDRESS HABIT...
 * Does what ordinary programs do and preloaded libraries find awkward, and prints what it observes.
 * It links to no RDMA library, so that it can unload them.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "habits.h"

#define MOST_FDS 64
#define THREADS 3

static char **arguments;
static void *handle;
static const struct habits_plugin *plugin;

static void transfer(void)
{
	plugin->transfer(arguments[2], arguments[3]);
}

static void load(void)
{
	handle = dlopen(arguments[1], RTLD_NOW | RTLD_GLOBAL);
	MUST(handle && (plugin = dlsym(handle, "habits_plugin")));
}

static void await(pid_t child)
{
	int status;

	MUST(child > 0 && waitpid(child, &status, 0) == child && !status);
}

static bool is_socket_or_file(int fd)
{
	struct stat file;

	return !fstat(fd, &file) && (S_ISSOCK(file.st_mode) || S_ISREG(file.st_mode));
}

/* As closefrom(3), but for the devices and event queues that rdma-core itself cannot do without. */
static void close_unknown(void)
{
	for (int fd = 3; fd < MOST_FDS; fd++)
		if (is_socket_or_file(fd))
			close(fd);
}

/* Puts one socket, with a byte to read, at every free number. Returns those numbers as bits. */
static uint64_t occupy_descriptors(void)
{
	uint64_t own = 0;
	int pair[2], fd;

	close_unknown();
	MUST(!socketpair(AF_UNIX, SOCK_STREAM, 0, pair) && write(pair[1], "x", 1) == 1);
	close(pair[1]);
	for (fd = pair[0]; fd < MOST_FDS; fd = dup(pair[0])) {
		MUST(fd >= 0);
		own |= 1ULL << fd;
	}
	close(fd);
	return own;
}

static void print_damage(const char *when, uint64_t own)
{
	int damaged = 0;
	char byte;

	for (int fd = 0; fd < MOST_FDS; fd++)
		if (own >> fd & 1)
			damaged += recv(fd, &byte, 1, MSG_PEEK | MSG_DONTWAIT) != 1 || byte != 'x';
	printf("descriptors damaged %s: %d\n", when, damaged);
	close_unknown();
}

/* Leaves any descriptor that a library keeps among the low numbers. */
static void discover_afresh(void)
{
	for (int fd = MOST_FDS; fd < 2 * MOST_FDS; fd++)
		if (is_socket_or_file(fd))
			close(fd);
	close_unknown();
	plugin->discover();
}

static void descriptors(void)
{
	uint64_t own;
	pid_t child;

	discover_afresh();
	own = occupy_descriptors();
	plugin->discover();
	print_damage("by a call", own);

	discover_afresh();
	own = occupy_descriptors();
	child = fork();
	if (!child) {
		print_damage("by a fork", own);
		_exit(0);
	}
	await(child);
	close_unknown();
}

static void daemon_start(void)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_pid = (uint32_t)getpid() };
	int fd;

	close(STDIN_FILENO);
	discover_afresh();
	printf("standard input reopens as: %d\n", open("/dev/null", O_RDONLY));

	discover_afresh();
	fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE);
	printf("binding netlink to the pid gives: %d\n",
	       bind(fd, (struct sockaddr *)&address, sizeof(address)));
	close(fd);
}

static void reload(void)
{
	char *function = dlsym(handle, "rdma_connect");
	size_t page = (size_t)getpagesize();
	uint64_t own;

	discover_afresh();
	own = occupy_descriptors();
	MUST(function && !dlclose(handle));
	print_damage("by unloading", own);
	/* If librdmacm has gone, it must now come back at another address. */
	(void)mmap(function - (uintptr_t)function % page, page, PROT_NONE,
		   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	load();
	transfer();
	puts("transferred after a reload");
}

static void forks(void)
{
	pid_t child = fork();

	if (!child) {
		plugin->discover();
		/* Not _exit(): the destructors run, as they do again in the parent. */
		exit(0);
	}
	await(child);
	transfer();
	puts("transferred after a fork");
}

static void print_inherited(void)
{
	int count = 0;

	for (int fd = 3; fd < 2 * MOST_FDS; fd++)
		count += is_socket_or_file(fd);
	printf("sockets and files inherited through exec: %d\n", count);
}

static void vforks(void)
{
	pid_t child;

	discover_afresh();
	child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork): it is the habit */
	if (!child) {
		execl("/proc/self/exe", arguments[0], NULL);
		_exit(1);
	}
	await(child);
	transfer();
	puts("transferred after a vfork");
}

static atomic_int ticks;

static void tick(int number)
{
	ticks++;
}

/* Without SA_RESTART, so that system calls fail with EINTR. */
static void signals(void)
{
	struct itimerval often = { { 0, 5000 }, { 0, 5000 } };
	sigset_t blocked;

	MUST(!sigaction(SIGALRM, &(struct sigaction){ .sa_handler = tick }, NULL));
	MUST(!setitimer(ITIMER_REAL, &often, NULL));
	while (ticks < 20)
		discover_afresh();
	MUST(!setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL));
	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	printf("signals left blocked: %s\n", sigisemptyset(&blocked) ? "none" : "some");
}

static void *work_and_exit(void *transfers)
{
	int state;

	if (transfers)
		transfer();
	else
		plugin->discover();
	pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, &state);
	MUST(state == PTHREAD_CANCEL_ENABLE);
	pthread_exit(NULL);
}

static void threads(void)
{
	pthread_t thread[THREADS];

	for (int i = 0; i < THREADS; i++)
		MUST(!pthread_create(&thread[i], NULL, work_and_exit, NULL));
	for (int i = 0; i < THREADS; i++)
		MUST(!pthread_join(thread[i], NULL));
	MUST(!pthread_create(thread, NULL, work_and_exit, arguments) &&
	     !pthread_join(*thread, NULL));
	puts("transferred in a thread that has exited");
}

/* After this the host cannot be read, and what was known of it is out of date. */
static void forbid_descriptors(void)
{
	struct rlimit limit;

	close_unknown();
	MUST(!getrlimit(RLIMIT_NOFILE, &limit));
	limit.rlim_cur = 0;
	MUST(!setrlimit(RLIMIT_NOFILE, &limit));
}

static void listens(void)
{
	struct rlimit limit;

	MUST(!getrlimit(RLIMIT_NOFILE, &limit));
	plugin->listen_twice(forbid_descriptors);
	MUST(!setrlimit(RLIMIT_NOFILE, &limit));
	puts("listened again with no descriptor to spare");
}

/* Three generations, which all live until the last has listed the devices. */
static void generations(void)
{
	for (int generation = 0; generation < 3; generation++) {
		pid_t child;

		plugin->print_first_device();
		close_unknown();
		child = generation < 2 ? fork() : -1;
		if (!child)
			continue;
		if (generation < 2)
			await(child);
		if (generation)
			_exit(0);
		return;
	}
}

static const struct habit {
	const char *name;
	void (*run)(void);
} habits[] = {
	{ "transfer", transfer },
	{ "descriptors", descriptors },
	{ "daemon", daemon_start },
	{ "reload", reload },
	{ "fork", forks },
	{ "vfork", vforks },
	{ "signals", signals },
	{ "threads", threads },
	{ "listen", listens },
	{ "generations", generations },
	{ 0 },
};

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	if (argc == 1) {
		print_inherited();
		return 0;
	}
	MUST(argc > 4);
	arguments = argv;
	/* A library that is here already would take the place of the plugin's own copy. */
	printf("libnl is loaded before the plugin: %s\n",
	       dlopen("libnl-3.so.200", RTLD_LAZY | RTLD_NOLOAD) ? "yes" : "no");
	load();
	for (char **name = argv + 4; *name; name++) {
		const struct habit *habit = habits;

		while (habit->name && strcmp(habit->name, *name) != 0)
			habit++;
		MUST(habit->name);
		habit->run();
	}
	return 0;
}
