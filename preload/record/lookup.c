/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * dlsym and dlvsym, for programs that load the verbs themselves. They get our wrappers in place of
 * the functions that we wrap. Every other look-up is passed on by a tail call, since the dynamic
 * linker resolves RTLD_NEXT and RTLD_DEFAULT from the return address.
 */
#if defined(__x86_64__) || defined(__aarch64__)

#include <dlfcn.h>
#include <infiniband/verbs.h>
#include <link.h>
#include <rdma/rdma_cma.h>
#include <string.h>

#include "../preload.h"

#define OUR_LIBRARIES "libloopnic-"

typedef void *lookup_function(void *handle, const char *name, const char *version);

/* A program's sanitizer looks functions up before the C library's can be called. */
static bool is_same(const char *a, const char *b)
{
	while (*a && *a == *b)
		a++, b++;
	return *a == *b;
}

static const void *dynamic_table(const struct link_map *object, ElfW(Sxword) tag)
{
	const ElfW(Dyn) *entry = object->l_ld;
	ElfW(Addr) address;

	while (entry && entry->d_tag && entry->d_tag != tag)
		entry++;
	if (!entry || !entry->d_tag)
		return NULL;
	/* The vDSO's are not relocated. */
	address = entry->d_un.d_ptr + (entry->d_un.d_ptr < object->l_addr ? object->l_addr : 0);
	return (const void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* The address of a function that @object defines, by its GNU hash table; or 0. */
static ElfW(Addr) defined_in(const struct link_map *object, const char *name)
{
	enum { BUCKETS, FIRST_HASHED, FILTER_WORDS, HEADER = 4 };
	const uint32_t *table = dynamic_table(object, DT_GNU_HASH), *buckets, *chain;
	const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
	const char *names = dynamic_table(object, DT_STRTAB);
	uint32_t hash = 5381;

	if (!table || !symbols || !names || !table[BUCKETS])
		return 0;
	for (const char *letter = name; *letter; letter++)
		hash = 33 * hash + (uint8_t)*letter;
	buckets = table + HEADER + table[FILTER_WORDS] * sizeof(ElfW(Addr)) / sizeof(*table);
	chain = buckets + table[BUCKETS] - table[FIRST_HASHED];
	for (uint32_t i = buckets[hash % table[BUCKETS]]; i; i = chain[i] & 1 ? 0 : i + 1)
		if (symbols[i].st_shndx != SHN_UNDEF && is_same(names + symbols[i].st_name, name))
			return object->l_addr + symbols[i].st_value;
	return 0;
}

/* The two functions that could find their own successors are the ones that we stand in for. */
static lookup_function *successor(_Atomic(ElfW(Addr)) *cache, const char *name)
{
	const struct link_map *object = _r_debug.r_map;
	ElfW(Addr) address = *cache;

	while (!address && object && object->l_ld != _DYNAMIC)
		object = object->l_next;
	while (!address && object && (object = object->l_next))
		address = defined_in(object, name);
	*cache = address;
	return (lookup_function *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static bool may_be_wrapped(const void *handle, const char *name, const void *caller)
{
	return handle != RTLD_NEXT && handle != RTLD_DEFAULT &&
	       (!strncmp(name, "ibv_", 4) || !strncmp(name, "rdma_", 5) ||
		!strncmp(name, "mlx5dv_", 7)) &&
	       !preload_is_code_of(caller, OUR_LIBRARIES);
}

/* Some function of the library that our wrapper of @name calls. A process can have several copies.
 */
static const void *in_wrapped_library(const char *name)
{
	static _Atomic(void *) of_mlx5;

	if (*name == 'm')
		return preload_find(&of_mlx5, "libmlx5", "mlx5dv_devx_obj_create", "MLX5_1.7");
	return *name == 'r' ? (const void *)REAL_CM(rdma_connect)
			    : (const void *)REAL_VERBS(ibv_alloc_pd);
}

static bool share_an_object(const void *a, const void *b)
{
	Dl_info of_a, of_b;

	return a && b && dladdr(a, &of_a) && dladdr(b, &of_b) && of_a.dli_fbase == of_b.dli_fbase;
}

static __attribute__((noinline)) void *look_up_wrapper(lookup_function *real, void *handle,
						       const char *name, const char *version)
{
	void *wrapper = real(RTLD_DEFAULT, name, version);
	const void *wrapped = wrapper && preload_is_code_of(wrapper, OUR_LIBRARIES)
				      ? in_wrapped_library(name)
				      : NULL;
	/* The program's own look-up comes last, so that dlerror() tells of that one. */
	void *found = real(handle, name, version);

	return share_an_object(found, wrapped) ? wrapper : found;
}

/* dlsym ignores the third argument. */
PRELOAD_EXPORT void *dlsym(void *handle, const char *name)
{
	static _Atomic(ElfW(Addr)) cache;
	lookup_function *real = successor(&cache, "dlsym");

	if (may_be_wrapped(handle, name, __builtin_return_address(0)))
		return look_up_wrapper(real, handle, name, NULL);
	return real(handle, name, NULL);
}

PRELOAD_EXPORT void *dlvsym(void *handle, const char *name, const char *version)
{
	static _Atomic(ElfW(Addr)) cache;
	lookup_function *real = successor(&cache, "dlvsym");

	if (may_be_wrapped(handle, name, __builtin_return_address(0)))
		return look_up_wrapper(real, handle, name, version);
	return real(handle, name, version);
}

#endif
