/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The text forms of a loop: "A,B", and the record, which is a version line and such lines. */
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
