/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The text forms of a loop, "A,B", of a group, and of the record: a version line, and loops. */
#include "model/snapshot.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

static bool parse_name(const char *start, const char *end, char name[RIG_PORT_NAME_SIZE])
{
	while (start < end && isspace((unsigned char)*start))
		start++;
	while (start < end && isspace((unsigned char)end[-1]))
		end--;
	if (start == end || end - start >= RIG_PORT_NAME_SIZE)
		return false;

	for (; start < end; start++) {
		if (*start == ',' || iscntrl((unsigned char)*start))
			return false;
		*name++ = *start;
	}
	*name = '\0';
	return true;
}

bool rig_parse_ports(const char *text, size_t length, struct rig_loop_names *names)
{
	const char *comma = memchr(text, ',', length);

	return comma && parse_name(text, comma, names->name[RIG_SIDE_A]) &&
	       parse_name(comma + 1, text + length, names->name[RIG_SIDE_B]);
}

size_t rig_group_size(const char *group)
{
	char name[RIG_PORT_NAME_SIZE];

	for (size_t count = 1; count <= RIG_MAX_PORTS; count++) {
		const char *end = strchrnul(group, ',');

		if (!parse_name(group, end, name))
			return 0;
		if (!*end)
			return count > 1 ? count : 0;
		group = end + 1;
	}
	return 0;
}

struct rig_loop_names rig_group_pair(const char *group, size_t a, size_t b)
{
	struct rig_loop_names names = { 0 };

	for (size_t place = 0; *group; place++) {
		const char *end = strchrnul(group, ',');

		if (place == a)
			parse_name(group, end, names.name[RIG_SIDE_A]);
		if (place == b)
			parse_name(group, end, names.name[RIG_SIDE_B]);
		group = end + (*end == ',');
	}
	return names;
}

int rig_parse_record(const char *text, size_t length, struct rig *rig)
{
	static const char version[] = RIG_RECORD_VERSION_LINE "\n";
	const char *end = text + length, *line_end;

	if (length > RIG_RECORD_MAX_SIZE || length < strlen(version) ||
	    memcmp(text, version, strlen(version)) != 0)
		return -EINVAL;

	for (text += strlen(version); text < end; text = line_end + 1) {
		struct rig_loop_names names, *slot;

		/* A line with no end was cut short, and rxe1 may be what is left of rxe10. */
		line_end = memchr(text, '\n', (size_t)(end - text));
		if (!line_end || !rig_parse_ports(text, (size_t)(line_end - text), &names))
			return -EINVAL;
		slot = rig_append(rig->recorded);
		if (!slot)
			return -ENOMEM;
		*slot = names;
	}
	return 0;
}

struct rig_text rig_ports_text(const struct rig_port *a, const struct rig_port *b)
{
	return rig_format("%s,%s", a->name, b->name);
}

struct rig_text rig_names_text(const struct rig_loop_names *names)
{
	return rig_format("%s,%s", names->name[RIG_SIDE_A], names->name[RIG_SIDE_B]);
}

struct rig_text rig_netdevs_text(const struct rig *rig, const struct rig_port *a,
				 const struct rig_port *b)
{
	return rig_format("%s,%s", rig_link(rig, a->link)->name, rig_link(rig, b->link)->name);
}
