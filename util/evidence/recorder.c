/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "evidence/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cli.h"
#include "base/system.h"
#include "observe/observe.h"

#define FOLDER_TEMPLATE "/dev/shm/loopnic-XXXXXX"
/* A slot that stays unstamped for so long is that of a writer who was killed. */
#define STAMP_WAIT_MS 1000

struct recorder {
	char folder[sizeof(FOLDER_TEMPLATE)];
	struct text path;
	struct record_ring *ring;
	uint64_t next;
	int64_t stuck_since_ms;
};

/* The command may change its user, so anyone may write who knows the name, and nobody can list it.
 */
static bool make_ring(struct recorder *recorder)
{
	void *memory = MAP_FAILED;
	uint64_t secret;
	int fd;

	if (!mkdtemp(recorder->folder) || chmod(recorder->folder, 0711) ||
	    getrandom(&secret, sizeof(secret), 0) != sizeof(secret))
		return false;
	recorder->path = text_format("%s/%016" PRIx64, recorder->folder, secret);
	fd = open(recorder->path.text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return false;
	errno = posix_fallocate(fd, 0, sizeof(*recorder->ring));
	if (!errno && !fchmod(fd, 0666))
		memory = mmap(NULL, sizeof(*recorder->ring), PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			      0);
	close(fd);
	if (memory != MAP_FAILED)
		recorder->ring = memory;
	return recorder->ring;
}

static void set_joined(const char *variable, const char *first, const char *second)
{
	char *value = NULL;

	if (asprintf(&value, "%s%s%s", first ? first : "",
		     first && *first && second && *second ? ":" : "", second ? second : "") < 0)
		value = NULL;
	setenv(variable, cli_need(value), 1);
	free(value);
}

static struct text link_to(const struct recorder *recorder, const char *file)
{
	return text_format("%s/%s", recorder->folder, file);
}

static bool preload(const struct recorder *recorder, const char *file, const char *consequence)
{
	char *library = installation_preloaded(file);
	struct text link = link_to(recorder, file);
	/* LD_PRELOAD has no way to quote these. */
	bool needs_link = library && strpbrk(library, " :$");
	bool is_ready = library && (!needs_link || !symlink(library, link.text));

	/* Last, so that it sees the calls as the user's own libraries have changed them. */
	if (is_ready)
		set_joined("LD_PRELOAD", getenv("LD_PRELOAD"), needs_link ? link.text : library);
	else
		cli_warn("%s is not installed, so %s", file, consequence);
	free(library);
	return is_ready;
}

struct recorder *recorder_start(bool with_pin, const struct tally_file *tally)
{
	struct recorder *recorder = cli_need(calloc(1, sizeof(*recorder)));
	const char *consequence =
		with_pin ? "nothing can be pinned" : "connections are only polled";

	text_set(recorder->folder, FOLDER_TEMPLATE);
	if (!make_ring(recorder)) {
		cli_warn("cannot record in /dev/shm: %s; %s", strerror(errno), consequence);
	} else if ((!with_pin || preload(recorder, PIN_FILE, consequence)) &&
		   preload(recorder, RECORDER_FILE, consequence)) {
		/* Else a program with a shared ASan run time refuses to start behind a preloaded
		 * library. */
		set_joined("ASAN_OPTIONS", "verify_asan_link_order=0", getenv("ASAN_OPTIONS"));
		setenv(RECORDS_VARIABLE, recorder->path.text, 1);
		if (tally->tally)
			text_set(recorder->ring->tally, tally->path.text);
		return recorder;
	}
	recorder_finish(recorder);
	return NULL;
}

bool recorder_read(struct recorder *recorder, struct record *record)
{
	struct record_ring *ring = recorder->ring;

	while (recorder->next < ring->taken) {
		const struct record_slot *slot = &ring->slots[recorder->next % RECORD_SLOTS];
		bool is_stamped = slot->stamp == recorder->next + 1;

		if (is_stamped) {
			*record = slot->record;
		} else {
			if (!recorder->stuck_since_ms)
				recorder->stuck_since_ms = clock_now_ms();
			if (clock_now_ms() - recorder->stuck_since_ms < STAMP_WAIT_MS)
				break;
			ring->lost = true;
		}
		recorder->stuck_since_ms = 0;
		ring->read = ++recorder->next;
		if (is_stamped)
			return true;
	}
	return false;
}

void recorder_read_error(const struct recorder *recorder, struct findings *findings)
{
	const struct told_error *error = &recorder->ring->error;
	char message[sizeof(error->message)], fix[sizeof(error->fix)];
	uint32_t id = error->id;

	if (!error->is_written || id >= FINDING_IDS)
		return;
	text_set(message, error->message);
	text_set(fix, error->fix);
	text_clean(fix);
	add_finding_as(findings, EFFECT_FAILS, id, *fix ? fix_printed(fix) : NULL, "%s", message);
}

bool recorder_finish(struct recorder *recorder)
{
	struct record_ring *ring = recorder->ring;
	bool is_whole = ring && !ring->lost && ring->taken == recorder->next;

	if (ring) {
		ring->closed = true;
		munmap(ring, sizeof(*ring));
	}
	unlink(recorder->path.text);
	unlink(link_to(recorder, RECORDER_FILE).text);
	unlink(link_to(recorder, PIN_FILE).text);
	rmdir(recorder->folder);
	free(recorder);
	return is_whole;
}
