/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "host/work.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cli.h"
#include "decide/loop.h"
#include "observe/observe.h"
#include "store/fields.h"

#define JOURNAL_FORMAT 1
#define JOURNAL_MAX_SIZE ((size_t)16 << 20)
#define LOCK_PATH JOURNAL_FOLDER "/lock"
#define DRAFT_PATH JOURNAL_FOLDER "/draft"
#define LOCK_WAIT_S 120

static const char *const kinds[] = {
	"link-up", "soft-device", "address", "sysctl", "route", "rule", "local-rule", "neighbour",
};

static const struct field change_fields[] = {
	{ FIELD(struct change, kind, FIELD_ENUM), FIELD_NAMES(kinds), .required = true },
	{ FIELD(struct change, link, FIELD_INT) },
	{ FIELD(struct change, netdev, FIELD_TEXT) },
	{ FIELD(struct change, name, FIELD_TEXT) },
	{ FIELD(struct change, type, FIELD_TEXT) },
	{ FIELD(struct change, to, FIELD_IP) },
	{ FIELD(struct change, from, FIELD_IP) },
	{ FIELD(struct change, gateway, FIELD_IP) },
	{ FIELD(struct change, prefix, FIELD_INT) },
	{ FIELD(struct change, table, FIELD_INT64) },
	{ FIELD(struct change, by_oif, FIELD_BOOL) },
	{ FIELD(struct change, rejects, FIELD_BOOL) },
	{ FIELD(struct change, before, FIELD_INT) },
	{ FIELD(struct change, after, FIELD_INT) },
	{ 0 },
};

char *journal_format(const struct changes *changes)
{
	json_t *list = json_array(), *document;
	char *text;

	list_foreach(change, changes->list)
		json_array_append_new(list, fields_write(change_fields, change));
	document = json_pack("{s:i, s:I, s:o}", "format", JOURNAL_FORMAT, "netns",
			     (json_int_t)changes->netns, "changes", list);
	text = cli_need(json_dumps(document, JSON_INDENT(1)));
	json_decref(document);
	return text;
}

bool journal_parse(const char *text, size_t length, struct changes *changes, struct text *error)
{
	json_t *document = fields_parse(text, length, JOURNAL_MAX_SIZE, JOURNAL_FORMAT, error);
	const json_t *list = json_object_get(document, "changes");
	bool valid = json_is_array(list);

	changes->netns = json_integer_value(json_object_get(document, "netns"));
	if (document && !valid)
		*error = text_format("it has no list of changes");
	for (size_t i = 0; valid && i < json_array_size(list); i++)
		valid = fields_read(change_fields, json_array_get(list, i),
				    cli_append(changes->list), error);
	json_decref(document);
	return valid;
}

static bool refuse_unprivileged(const char *privilege, struct findings *findings)
{
	/* sudo does not pass FI_OFI_LOOPNIC_PORTS on. */
	add_finding(findings, FINDING_NO_PRIVILEGE,
		    strcmp(cli.command->name, "up")
			    ? fix_sudo("fi_loopnic down --ports %s", cli.ports)
			    : fix_up(cli.ports, NULL),
		    "This needs %s. Link-local addresses need no privilege and no preparation: "
		    "programs that connect to localhost cross as things are.",
		    privilege);
	return false;
}

static bool report_file(const char *path, int error, struct findings *findings)
{
	if (error == EACCES || error == EPERM)
		return refuse_unprivileged("root's access to " JOURNAL_FOLDER, findings);
	add_finding(findings, FINDING_CHANGE_FAILED, NULL, "%s: %s.", path, strerror(error));
	return false;
}

/* With @text NULL the file is removed. */
static bool replace_file(const char *path, const char *text, mode_t mode, struct findings *findings)
{
	int ret;

	if (!text)
		return !unlink(path) || errno == ENOENT || report_file(path, errno, findings);
	ret = output_replace(path, DRAFT_PATH, mode, text);
	return !ret || report_file(path, -ret, findings);
}

/* Returns the descriptor, or -errno. The last holder removes the file, so check that it is still
 * there. */
static int try_lock(void)
{
	struct stat held, named;
	int fd;

	if (!mkdir(JOURNAL_FOLDER, 0755))
		chmod(JOURNAL_FOLDER, 0755);
	else if (errno != EEXIST)
		return -errno;
	fd = open(LOCK_PATH, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (fd < 0)
		return errno == ENOENT ? -EAGAIN : -errno;
	if (!flock(fd, LOCK_EX | LOCK_NB) && !fstat(fd, &held) && !stat(LOCK_PATH, &named) &&
	    held.st_ino == named.st_ino)
		return fd;
	close(fd);
	return -EAGAIN;
}

/* Changes name netdevs by index, which means another netdev, or none, in another namespace. */
static bool claim_namespace(struct changes *changes, struct findings *findings)
{
	struct stat own = { 0 }, first = { 0 };

	stat("/proc/self/ns/net", &own);
	if (!changes->list.count || !changes->netns || !own.st_ino ||
	    changes->netns == (int64_t)own.st_ino) {
		changes->netns = own.st_ino ? (int64_t)own.st_ino : changes->netns;
		return true;
	}
	stat("/proc/1/ns/net", &first);
	add_finding(findings, FINDING_OTHER_NETNS,
		    changes->netns == (int64_t)first.st_ino
			    ? fix_sudo("nsenter --target 1 --net --mount")
			    : fix_sudo("ip -all netns exec fi_loopnic down"),
		    "up has made changes in another network namespace, and only there can they be "
		    "added to or undone. If that namespace is gone, remove " JOURNAL_FOLDER ".");
	return false;
}

bool journal_read(struct journal *journal, struct findings *findings)
{
	char *text = cli_need(malloc(JOURNAL_MAX_SIZE + 1));
	ssize_t length = read_file(JOURNAL_PATH, text, JOURNAL_MAX_SIZE + 1);
	struct text error;
	bool valid = length >= 0 && journal_parse(text, (size_t)length, &journal->changes, &error);

	free(text);
	if (length < 0)
		return length == -ENOENT ? claim_namespace(&journal->changes, findings)
					 : report_file(JOURNAL_PATH, (int)-length, findings);
	if (!valid)
		add_finding(findings, FINDING_BAD_RECORD, NULL,
			    "The journal " JOURNAL_PATH
			    " cannot be read, and has been left as it is: %s.",
			    error.text);
	return valid && claim_namespace(&journal->changes, findings);
}

bool journal_open(struct journal *journal, struct findings *findings)
{
	int64_t deadline = clock_now_ms() + LOCK_WAIT_S * 1000LL;

	if (!is_capable(CAP_NET_ADMIN))
		return refuse_unprivileged("root, for CAP_NET_ADMIN and to write " JOURNAL_FOLDER,
					   findings);
	while ((journal->lock = try_lock()) == -EAGAIN && clock_now_ms() < deadline)
		clock_sleep_ms(50);
	if (journal->lock == -EAGAIN) {
		add_finding(findings, FINDING_CHANGE_FAILED, NULL,
			    "Another fi_loopnic up or down has not finished in %d s.", LOCK_WAIT_S);
		return false;
	}
	if (journal->lock < 0)
		return report_file(LOCK_PATH, -journal->lock, findings);
	return journal_read(journal, findings);
}

bool journal_save(const struct journal *journal, struct findings *findings)
{
	char *text = journal->changes.list.count ? journal_format(&journal->changes) : NULL;
	bool saved = replace_file(JOURNAL_PATH, text, 0600, findings);

	free(text);
	return saved;
}

void journal_close(struct journal *journal)
{
	if (journal->lock > 0) {
		unlink(DRAFT_PATH);
		unlink(LOCK_PATH);
		rmdir(JOURNAL_FOLDER); /* which works only once nothing is left in it */
		close(journal->lock);
	}
	free(journal->changes.list.items);
	*journal = (struct journal){ 0 };
}

bool journal_save_loops(const struct snapshot *snap, struct findings *findings)
{
	char *text = NULL;
	size_t length;
	FILE *stream = cli_need(open_memstream(&text, &length));
	bool saved;

	fputs(SAVED_LOOPS_VERSION_LINE "\n", stream);
	list_foreach(loop, snap->saved_loops)
		fprintf(stream, "%s,%s\n", loop->name[SIDE_A], loop->name[SIDE_B]);
	if (fclose(stream))
		cli_need(NULL);
	saved = replace_file(SAVED_LOOPS_PATH, snap->saved_loops.count ? text : NULL, 0644,
			     findings);
	free(text);
	return saved && (snap->saved_loops.count || journal_set_probed(false, findings));
}

bool journal_set_probed(bool is_probed, struct findings *findings)
{
	return replace_file(PROBED_PATH, is_probed ? "loopnic-probed 1\n" : NULL, 0644, findings);
}

bool journal_is_probed(void)
{
	return !access(PROBED_PATH, F_OK);
}
