/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Plain structs to and from JSON objects, by a table of their fields. */
#ifndef STORE_FIELDS_H
#define STORE_FIELDS_H

#include <jansson.h>

#include "model/base.h"

/* Of every report, snapshot and ledger. Keys are only ever added. */
#define DOCUMENT_FORMAT 1

enum field_type {
	FIELD_INT = 1,
	FIELD_INT64,
	FIELD_REAL,
	FIELD_BOOL,
	FIELD_TEXT,
	FIELD_IP,
	FIELD_ENUM
};

/* A table of these ends with an empty one. */
struct field {
	const char *key;
	enum field_type type;
	size_t offset, size;
	const char *const *names; /* of an enum's values; there may be gaps */
	size_t name_count;
	bool required;
};

#define FIELD_AS(name, owner, member, kind)                               \
	.key = (name), .type = (kind), .offset = offsetof(owner, member), \
	.size = sizeof(((owner *)0)->member)
#define FIELD(owner, member, kind) FIELD_AS(#member, owner, member, kind)
#define FIELD_NAMES(list) .names = (list), .name_count = ARRAY_SIZE(list)

json_t *fields_write(const struct field *fields, const void *item);
/* A key that is absent or null leaves its field as it is. Returns false and sets @error. */
bool fields_read(const struct field *fields, const json_t *object, void *item, struct text *error);

/* A list of such objects, and the LIST_OF that holds them. */
#define fields_write_list(fields, list) \
	fields_write_items(fields, (list).items, (list).count, sizeof(*(list).items))
#define fields_read_list(fields, owner, key, limit, list, error)                   \
	fields_read_items(fields, owner, key, limit, &(list).items, &(list).count, \
			  sizeof(*(list).items), error)
json_t *fields_write_items(const struct field *fields, const void *items, size_t count,
			   size_t item_size);
bool fields_read_items(const struct field *fields, const json_t *owner, const char *key,
		       size_t limit, void *items_pointer, size_t *count, size_t item_size,
		       struct text *error);

/* Parses a document of at most @limit bytes whose "format" is no newer than @format, or fails. */
json_t *fields_parse(const char *text, size_t length, size_t limit, int format, struct text *error);
/* The same for a file of DOCUMENT_FORMAT, with its texts cleaned. "-" is standard input. */
json_t *fields_load(const char *path, size_t limit, struct text *error);

#endif
