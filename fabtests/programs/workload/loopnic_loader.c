/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: loopnic_loader plugin|deep|dlsym|devx MODULE ARGUMENT...
 * Runs the workload as a module, in the ways that programs reach RDMA without linking to it.
 */
#include <dlfcn.h>
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *need(void *pointer)
{
	if (!pointer) {
		fprintf(stderr, "loopnic_loader: %s\n", dlerror());
		exit(1);
	}
	return pointer;
}

/* No device here has DEVX, so this fails, but the process has shown that it would. */
static void ask_for_devx_qp(void)
{
	static const unsigned char create_qp[64] = { 0x05, 0x00 };
	void *library = need(dlopen("libmlx5.so.1", RTLD_NOW | RTLD_GLOBAL));
	void *(*create)(struct ibv_context *, const void *, size_t, void *, size_t) =
		need(dlsym(RTLD_DEFAULT, "mlx5dv_devx_obj_create"));
	__typeof__(ibv_get_device_list) *list = need(dlsym(library, "ibv_get_device_list"));
	__typeof__(ibv_open_device) *open_device = need(dlsym(library, "ibv_open_device"));
	struct ibv_device **devices = need(list(NULL));
	unsigned char out[64];

	create(need(open_device(need(*devices))), create_qp, sizeof(create_qp), out, sizeof(out));
}

int main(int argc, char **argv)
{
	int (*run)(int, char **);
	int flags = RTLD_NOW;

	if (argc < 3)
		return 2;
	if (!strcmp(argv[1], "devx"))
		ask_for_devx_qp();
	/* The module's calls then go straight to the libraries, and librdmacm's own do not. */
	if (!strcmp(argv[1], "dlsym"))
		need(dlopen("librdmacm.so.1", RTLD_NOW));
	if (!strcmp(argv[1], "dlsym") || !strcmp(argv[1], "deep"))
		flags |= RTLD_DEEPBIND;
	run = need(dlsym(need(dlopen(argv[2], flags)), "workload_main"));
	return run(argc - 2, argv + 2);
}
