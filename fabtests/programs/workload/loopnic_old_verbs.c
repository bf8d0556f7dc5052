/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A program as libibverbs 1.0 would have linked it. That version's structures are others. */
#include <stddef.h>

#define OLD(name) __asm__(".symver old_" #name ", ibv_" #name "@IBVERBS_1.0")

OLD(get_device_list);
OLD(free_device_list);
OLD(open_device);
OLD(alloc_pd);
OLD(dealloc_pd);
OLD(close_device);

void **old_get_device_list(int *count);
void old_free_device_list(void **devices);
void *old_open_device(void *device);
void *old_alloc_pd(void *context);
int old_dealloc_pd(void *pd);
int old_close_device(void *context);

int main(void)
{
	void **devices = old_get_device_list(NULL);
	void *context = devices && *devices ? old_open_device(*devices) : NULL;
	void *pd = context ? old_alloc_pd(context) : NULL;

	if (!pd || old_dealloc_pd(pd) || old_close_device(context))
		return 1;
	old_free_device_list(devices);
	return 0;
}
