/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The device list. Programs take its first device; hiding the others would break librdmacm. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "pin.h"
#include "place/place.h"

#define MOST_TURNS 4096

static _Atomic(struct ibv_device *) put_first;

/* The first device that the program opened by itself. */
static char opened[NAME_SIZE];
static atomic_flag is_opened_claimed = ATOMIC_FLAG_INIT;
static atomic_bool has_opened, has_opened_several, has_named;

/* UCX connects each rank to itself too. With rendezvous rails, that loops inside the device. */
__attribute__((constructor)) static void keep_ucx_from_itself(void)
{
	if (is_rank())
		setenv("UCX_MAX_RNDV_RAILS", "0", 0);
}

/*
 * Locks the first free byte of the ring's file until this process ends, and returns its offset.
 * A mapping holds the lock, because the program could close a descriptor and a child would share
 * it.
 */
static int take_turn(void)
{
	int fd = open(preload_records_path(), O_RDWR | O_CLOEXEC);
	struct flock lock = { .l_type = F_WRLCK, .l_len = 1 };
	void *mapping;

	if (fd < 0)
		return 0;
	while (lock.l_start < MOST_TURNS && fcntl(fd, F_OFD_SETLK, &lock))
		lock.l_start++;
	mapping = mmap(NULL, 1, PROT_NONE, MAP_SHARED, fd, 0);
	if (mapping != MAP_FAILED)
		madvise(mapping, 1, MADV_DONTFORK);
	close(fd);
	return (int)lock.l_start;
}

/* Processes that nothing else tells apart take the sides in turn. Decisions run one at a time. */
static enum side side_by_turn(void)
{
	static pid_t owner;
	static int turn;

	if (owner != getpid())
		turn = take_turn();
	owner = getpid();
	return turn % 2 ? SIDE_B : SIDE_A;
}

static enum effect choose_device(struct pin_query *query, const void *unused, void *device)
{
	struct path_request *request = &query->request;
	enum effect effect;

	if (request->side == NO_SIDE && request->rank_side == NO_SIDE)
		request->rank_side = side_by_turn();
	effect = choose_for_verbs(query->snap, request, &query->pin.choice, query->findings);
	if (effect != EFFECT_REFUSES)
		*(struct text *)device =
			text_format("%s", query->pin.choice.path.port[END_OWN]->device);
	return effect;
}

#define MOVE_TO_FRONT(list, index)                                     \
	do {                                                           \
		__typeof__(*(list)) moved = (list)[index];             \
		memmove((list) + 1, (list), (index) * sizeof(void *)); \
		(list)[0] = moved;                                     \
	} while (0)

PRELOAD_EXPORT struct ibv_device **(ibv_get_device_list)(int *num_devices)
{
	__typeof__(ibv_get_device_list) *real = REAL_VERBS(ibv_get_device_list);
	struct ibv_device **list = real ? real(num_devices) : NULL;
	const void *caller = __builtin_return_address(0);
	struct text own;

	if (!list || preload_is_code_of(caller, "librdmacm") ||
	    !pin_decide(choose_device, NULL, &own))
		return list;
	for (size_t i = 0; list[i]; i++) {
		if (strcmp(list[i]->name, own.text) != 0)
			continue;
		MOVE_TO_FRONT(list, i);
		put_first = list[0];
		/* UCX opens every device, and takes the fastest. */
		if (preload_is_code_of(caller, PIN_UCX) && !getenv("UCX_NET_DEVICES")) {
			list[1] = NULL;
			if (num_devices)
				*num_devices = 1;
		}
		break;
	}
	return list;
}

PRELOAD_EXPORT struct ibv_context **rdma_get_devices(int *num_devices)
{
	__typeof__(rdma_get_devices) *real = REAL_CM(rdma_get_devices);
	struct ibv_context **list = real ? real(num_devices) : NULL;
	struct text own;

	if (!list || !pin_decide(choose_device, NULL, &own))
		return list;
	for (size_t i = 0; list[i]; i++)
		if (!strcmp(list[i]->device->name, own.text))
			MOVE_TO_FRONT(list, i);
	return list;
}

PRELOAD_EXPORT struct ibv_context *ibv_open_device(struct ibv_device *device)
{
	__typeof__(ibv_open_device) *real = REAL_VERBS(ibv_open_device);
	struct ibv_context *context = real ? real(device) : NULL;

	if (!context || preload_is_code_of(__builtin_return_address(0), "librdmacm"))
		return context;
	if (!atomic_flag_test_and_set(&is_opened_claimed)) {
		text_set(opened, device->name);
		has_named = device != put_first;
		has_opened = true;
	} else if (!has_opened || strcmp(opened, device->name) != 0) {
		has_opened_several = true;
	}
	return context;
}

const char *pin_named_device(void)
{
	return has_opened && has_named && !has_opened_several ? opened : NULL;
}

void pin_warn_if_other_device(const struct rdma_cm_id *id)
{
	struct findings findings = { 0 };

	if (!has_opened || has_opened_several || !id->verbs ||
	    !strcmp(opened, id->verbs->device->name))
		return;
	add_finding_as(
		&findings, EFFECT_WARNS, FINDING_SIDE_CONFLICT, NULL,
		"The program opened %s, but its connection is on %s, opposite its peer. Name "
		"no device, or one on each side.",
		opened, id->verbs->device->name);
	say_findings(&findings);
}
