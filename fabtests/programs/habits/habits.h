/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The plugin through which loopnic_habits uses RDMA. Each function exits if it fails. */
#ifndef HABITS_H
#define HABITS_H

#include <stdio.h>
#include <stdlib.h>

#define MUST(condition) ((condition) ? (void)0 : (perror(#condition), _Exit(1)))

struct habits_plugin {
	/* Sends 4 KiB each way between two addresses of this host, by libfabric. */
	void (*transfer)(const char *server, const char *client);
	/* Asks libfabric for an endpoint, and listens by rdma_cm. Nothing stays open. */
	void (*discover)(void);
	/* Prints the name of libibverbs' first device. */
	void (*print_first_device)(void);
	/* Listens by rdma_cm, calls @between, and listens again on the same channel. */
	void (*listen_twice)(void (*between)(void));
	/* dlsym(RTLD_DEFAULT), which for a plugin searches its own libraries too. */
	void (*look_up)(const char *name, void **found);
};

#endif
