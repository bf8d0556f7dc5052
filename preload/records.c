/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Writing records into the ring that `run` reads. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "observe/observe.h"
#include "preload.h"

/* A reader that makes no room for so long is stopped or dead, and must not hold the program. */
#define PATIENCE_MS 3000

static char path[PATH_MAX];
static struct record_ring *ring;
static struct tally *tally;

/* At once, since a program may clear its environment. Another constructor can come first. */
__attribute__((constructor)) static void read_path(void)
{
	const char *setting = secure_getenv(RECORDS_VARIABLE);

	if (setting && !*path)
		snprintf(path, sizeof(path), "%s", setting);
}

const char *preload_records_path(void)
{
	read_path();
	return path;
}

static void *map_file(const char *name, size_t size)
{
	int fd = open(name, O_RDWR | O_CLOEXEC);
	void *memory = MAP_FAILED;
	struct stat file;

	if (fd < 0)
		return NULL;
	if (!fstat(fd, &file) && (size_t)file.st_size == size)
		memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	return memory != MAP_FAILED ? memory : NULL;
}

/* If this fails, the process's protection domains go unnoted, and that shows in the record. */
static void map_ring(void)
{
	ring = map_file(preload_records_path(), sizeof(*ring));
	if (ring && !ring->tally[sizeof(ring->tally) - 1])
		tally = map_file(ring->tally, sizeof(*tally));
}

static bool take_ticket(uint64_t *ticket)
{
	for (int waited_ms = 0; !ring->closed;) {
		uint64_t read = ring->read;

		*ticket = ring->taken;
		if (*ticket - read < RECORD_SLOTS) {
			if (atomic_compare_exchange_weak(&ring->taken, ticket, *ticket + 1))
				return true;
		} else if (ring->lost || waited_ms++ == PATIENCE_MS) {
			break;
		} else {
			usleep(1000);
		}
	}
	return false;
}

struct record_ring *preload_ring(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, map_ring);
	return ring;
}

/* With @record NULL, it only tells of a loss. */
void preload_send(const struct record *record)
{
	int error = errno, cancel_state;
	uint64_t ticket;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	if (preload_ring() && record && take_ticket(&ticket)) {
		struct record_slot *slot = &ring->slots[ticket % RECORD_SLOTS];

		slot->record = *record;
		slot->stamp = ticket + 1;
	} else if (ring) {
		ring->lost = true;
	}
	pthread_setcancelstate(cancel_state, NULL);
	errno = error;
}

struct device_tally *preload_tally_begin(const struct ibv_context *context)
{
	int error = errno, cancel_state;
	struct device_tally *device;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	device = preload_ring() ? tally_of(tally, context->device->dev_name) : NULL;
	pthread_setcancelstate(cancel_state, NULL);
	if (device)
		device->begun++;
	errno = error;
	return device;
}

void preload_tally_end(struct device_tally *device, enum tally_kind kind, bool is_made)
{
	if (device) {
		device->made[kind] += is_made;
		device->ended++;
	}
}

void preload_lose(void)
{
	preload_send(NULL);
}

struct record preload_record(enum record_kind kind, const struct ibv_context *context)
{
	struct record record = {
		.kind = kind, .pid = getpid(), .thread = current_thread_id(), .port = 1
	};

	_Static_assert(sizeof(record.device) == sizeof(context->device->name),
		       "a device's name fits");
	if (context)
		memcpy(record.device, context->device->name, sizeof(record.device));
	return record;
}

void preload_record_hidden(const struct ibv_context *context)
{
	struct record record = preload_record(RECORD_HIDDEN, context);

	preload_send(&record);
}

static void set_gid(union ip_sockaddr *address, const union ibv_gid *gid)
{
	address->in6.sin6_family = AF_INET6;
	memcpy(&address->in6.sin6_addr, gid->raw, sizeof(gid->raw));
}

void preload_describe_path(struct record *record, struct ibv_context *context,
			   const struct ibv_ah_attr *attr)
{
	__typeof__(ibv_query_gid) *query_gid = REAL_VERBS(ibv_query_gid);
	int error = errno, cancel_state;
	union ibv_gid own;

	record->remote_lid = attr->dlid;
	if (!attr->is_global)
		return;
	set_gid(&record->remote, &attr->grh.dgid);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	if (query_gid && !query_gid(context, record->port, attr->grh.sgid_index, &own))
		set_gid(&record->local, &own);
	pthread_setcancelstate(cancel_state, NULL);
	errno = error;
}
