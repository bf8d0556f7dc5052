/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The text forms of a loop, "A,B", of a group, and of the list of saved loops: a version line, and
 * loops. */
#include "model/snapshot.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

static bool parse_name(const char *start, const char *end, char name[PORT_NAME_SIZE])
{
	while (start < end && isspace((unsigned char)*start))
		start++;
	while (start < end && isspace((unsigned char)end[-1]))
		end--;
	if (start == end || end - start >= PORT_NAME_SIZE)
		return false;

	for (; start < end; start++) {
		if (*start == ',' || iscntrl((unsigned char)*start))
			return false;
		*name++ = *start;
	}
	*name = '\0';
	return true;
}

bool parse_loop_names(const char *text, size_t length, struct loop_names *names)
{
	const char *comma = memchr(text, ',', length);

	return comma && parse_name(text, comma, names->name[SIDE_A]) &&
	       parse_name(comma + 1, text + length, names->name[SIDE_B]);
}

size_t group_name_count(const char *group)
{
	char name[PORT_NAME_SIZE];

	for (size_t count = 1; count <= MAX_PORTS; count++) {
		const char *end = strchrnul(group, ',');

		if (!parse_name(group, end, name))
			return 0;
		if (!*end)
			return count > 1 ? count : 0;
		group = end + 1;
	}
	return 0;
}

struct loop_names group_pair(const char *group, size_t a, size_t b)
{
	struct loop_names names = { 0 };

	for (size_t place = 0; *group; place++) {
		const char *end = strchrnul(group, ',');

		if (place == a)
			parse_name(group, end, names.name[SIDE_A]);
		if (place == b)
			parse_name(group, end, names.name[SIDE_B]);
		group = end + (*end == ',');
	}
	return names;
}

int parse_saved_loops(const char *text, size_t length, struct snapshot *snap)
{
	static const char version[] = SAVED_LOOPS_VERSION_LINE "\n";
	const char *end = text + length, *line_end;

	if (length > SAVED_LOOPS_MAX_SIZE || length < strlen(version) ||
	    memcmp(text, version, strlen(version)) != 0)
		return -EINVAL;

	for (text += strlen(version); text < end; text = line_end + 1) {
		struct loop_names names, *slot;

		/* A line with no end was cut short, and rxe1 may be what is left of rxe10. */
		line_end = memchr(text, '\n', (size_t)(end - text));
		if (!line_end || !parse_loop_names(text, (size_t)(line_end - text), &names))
			return -EINVAL;
		slot = list_append(snap->saved_loops);
		if (!slot)
			return -ENOMEM;
		*slot = names;
	}
	return 0;
}

struct text ports_text(const struct port *a, const struct port *b)
{
	return text_format("%s,%s", a->name, b->name);
}

struct text names_text(const struct loop_names *names)
{
	return text_format("%s,%s", names->name[SIDE_A], names->name[SIDE_B]);
}

struct text netdevs_text(const struct snapshot *snap, const struct port *a, const struct port *b)
{
	return text_format("%s,%s", link_by_index(snap, a->link)->name,
			   link_by_index(snap, b->link)->name);
}
