/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * dlsym and dlvsym, for programs that load the verbs themselves. They get our wrappers in place of
 * the functions that we wrap, and never a wrapper of a function that they would not find without
 * us. Every other look-up is passed on by a tail call, since the dynamic linker resolves RTLD_NEXT
 * and RTLD_DEFAULT from the return address.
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
static const char *after_prefix(const char *text, const char *prefix)
{
	while (*prefix && *prefix == *text)
		prefix++, text++;
	return *prefix ? NULL : text;
}

static bool is_same(const char *a, const char *b)
{
	const char *rest = after_prefix(a, b);

	return rest && !*rest;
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

static bool is_of_rdma_core(const char *name)
{
	return after_prefix(name, "ibv_") || after_prefix(name, "rdma_") ||
	       after_prefix(name, "mlx5dv_");
}

/* The handle that dlopen(NULL) gives is the program's link map. */
static bool searches_whole_process(const void *handle)
{
	return handle == RTLD_DEFAULT || handle == RTLD_NEXT || handle == _r_debug.r_map;
}

/* Only the program and other preloaded libraries come before us, and those are never unloaded. */
static bool leads_to_wrapper(const char *name, const struct link_map *after)
{
	for (const struct link_map *object = _r_debug.r_map; object; object = object->l_next) {
		if (!after && defined_in(object, name))
			return preload_is_code_of(object->l_ld, OUR_LIBRARIES);
		if (object->l_ld == _DYNAMIC)
			break;
		if (object == after)
			after = NULL;
	}
	return false;
}

/* For a plugin, RTLD_DEFAULT also searches the libraries that it needs. */
static bool plugin_finds(lookup_function *real, const struct link_map *plugin, const char *name,
			 const char *version)
{
	void *handle = *plugin->l_name ? dlopen(plugin->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
	bool found = handle && real(handle, name, version);

	if (handle)
		dlclose(handle);
	return found;
}

/*
 * Whether the look-up would find our wrapper and, without us, nothing. A program takes such a
 * wrapper as a sign that the whole library is there. If this is true, dlerror() has a message.
 */
static __attribute__((noinline)) bool finds_only_wrapper(lookup_function *real, void *handle,
							 const char *name, const char *version,
							 const void *caller)
{
	struct link_map *object = NULL;
	Dl_info unused;

	if (!dladdr1(caller, &unused, (void **)&object, RTLD_DL_LINKMAP))
		object = _r_debug.r_map;
	if (preload_is_code_of(caller, OUR_LIBRARIES) ||
	    !leads_to_wrapper(name, handle == RTLD_NEXT ? object : NULL) ||
	    (handle == RTLD_DEFAULT && plugin_finds(real, object, name, version)))
		return false;
	return !real(RTLD_NEXT, name, version);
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

static inline __attribute__((always_inline)) void *look_up(lookup_function *real, void *handle,
							   const char *name, const char *version,
							   const void *caller)
{
	if (searches_whole_process(handle)) {
		if ((is_of_rdma_core(name) || after_prefix(name, "fi_")) &&
		    finds_only_wrapper(real, handle, name, version, caller))
			return NULL;
	} else if (is_of_rdma_core(name) && !preload_is_code_of(caller, OUR_LIBRARIES)) {
		return look_up_wrapper(real, handle, name, version);
	}
	return real(handle, name, version);
}

/* dlsym ignores the third argument. */
PRELOAD_EXPORT void *dlsym(void *handle, const char *name)
{
	static _Atomic(ElfW(Addr)) cache;

	return look_up(successor(&cache, "dlsym"), handle, name, NULL, __builtin_return_address(0));
}

PRELOAD_EXPORT void *dlvsym(void *handle, const char *name, const char *version)
{
	static _Atomic(ElfW(Addr)) cache;

	return look_up(successor(&cache, "dlvsym"), handle, name, version,
		       __builtin_return_address(0));
}

#endif
