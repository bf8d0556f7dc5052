/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "store/fields.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"
#include "model/ip.h"

#define UTF8_MARK "\xef\xbb\xbf"
#define MOST_REAL 1e18
#define MOST_EXACT_REAL 0x1p53
/* A parsed document may take this many times its size limit. Ours need up to 11 times their size.
 */
#define MEMORY_PER_BYTE 12

/* Names are stored exactly where JSON can hold them, since the journal's must match the host's. */
static json_t *write_text(const char *text)
{
	json_t *exact = json_string(text);

	return exact ? exact : text_json(text);
}

static json_t *write_value(const struct field *field, const void *value)
{
	switch (field->type) {
	case FIELD_INT:
		return json_integer(*(const int *)value);
	case FIELD_INT64:
		return json_integer(*(const int64_t *)value);
	case FIELD_REAL:
		return json_real(*(const double *)value);
	case FIELD_BOOL:
		return json_boolean(*(const bool *)value);
	case FIELD_TEXT:
		return write_text(value);
	case FIELD_IP:
		return text_json_or_null(ip_text(value).text);
	default:
		return json_string(field->names[*(const int *)value]);
	}
}

json_t *fields_write(const struct field *fields, const void *item)
{
	json_t *object = json_object();

	for (; fields->key; fields++)
		json_object_set_new(object, fields->key,
				    write_value(fields, (const char *)item + fields->offset));
	return object;
}

/* Tools that rewrite JSON may turn 64 into 64.0. */
static bool read_whole(const json_t *json, json_int_t *number)
{
	double real = json_real_value(json);

	*number = json_integer_value(json);
	if (!json_is_real(json) || fabs(real) > MOST_EXACT_REAL || real != floor(real))
		return json_is_integer(json);
	*number = (json_int_t)real;
	return true;
}

static const char *read_number(const struct field *field, const json_t *json, void *value)
{
	json_int_t number;

	if (!read_whole(json, &number) || number < -1 ||
	    (field->type == FIELD_INT && number > INT_MAX))
		return "a whole number in range";
	if (field->type == FIELD_INT)
		*(int *)value = (int)number;
	else
		*(int64_t *)value = number;
	return NULL;
}

/* Returns NULL, or what was expected. */
static const char *read_value(const struct field *field, const json_t *json, void *value)
{
	const char *text = json_string_value(json);

	switch (field->type) {
	case FIELD_INT:
	case FIELD_INT64:
		return read_number(field, json, value);
	case FIELD_REAL:
		*(double *)value = json_number_value(json);
		return json_is_number(json) && *(double *)value >= 0 &&
				       *(double *)value <= MOST_REAL
			       ? NULL
			       : "a number in range";
	case FIELD_BOOL:
		*(bool *)value = json_is_true(json);
		return json_is_boolean(json) ? NULL : "true or false";
	case FIELD_TEXT:
		if (!text || strlen(text) >= field->size)
			return "a short text";
		text_copy(value, field->size, text);
		return NULL;
	case FIELD_IP:
		return text && ip_parse(text, value) ? NULL : "an IP address";
	default:
		for (size_t i = 0; text && i < field->name_count; i++) {
			if (field->names[i] && !strcmp(field->names[i], text)) {
				*(int *)value = (int)i;
				return NULL;
			}
		}
		return "one of the words that this release knows";
	}
}

bool fields_read(const struct field *fields, const json_t *object, void *item, struct text *error)
{
	if (!json_is_object(object)) {
		*error = text_format("it is not an object");
		return false;
	}
	for (; fields->key; fields++) {
		const json_t *json = json_object_get(object, fields->key);
		const char *expected = fields->required ? "present" : NULL;

		if (json && !json_is_null(json))
			expected = read_value(fields, json, (char *)item + fields->offset);
		if (expected) {
			*error = text_format("\"%s\" must be %s", fields->key, expected);
			return false;
		}
	}
	return true;
}

json_t *fields_write_items(const struct field *fields, const void *items, size_t count,
			   size_t item_size)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(list,
				      fields_write(fields, (const char *)items + i * item_size));
	return list;
}

bool fields_read_items(const struct field *fields, const json_t *owner, const char *key,
		       size_t limit, void *items_pointer, size_t *count, size_t item_size,
		       struct text *error)
{
	const json_t *list = json_object_get(owner, key);
	struct text problem;

	if (!json_is_array(list) || json_array_size(list) > limit) {
		*error = text_format("\"%s\" must be a list of at most %zu", key, limit);
		return false;
	}
	for (size_t i = 0; i < json_array_size(list); i++) {
		if (!fields_read(fields, json_array_get(list, i),
				 cli_need(list_grow(items_pointer, count, item_size)), &problem)) {
			*error = text_format("%s[%zu]: %s", key, i, problem.text);
			return false;
		}
	}
	return true;
}

static bool has_mark(const char *text, size_t length, const char *start)
{
	return length >= strlen(start) && !memcmp(text, start, strlen(start));
}

/* An upper estimate of what jansson allocates for the objects, lists and values in @text. */
static uint64_t memory_to_parse(const char *text, size_t length)
{
	static const uint16_t cost[UCHAR_MAX + 1] = {
		['{'] = 256, ['['] = 160, [','] = 48, ['"'] = 48
	};
	uint64_t bytes = 0;

	for (size_t i = 0; i < length; i++)
		bytes += cost[(unsigned char)text[i]];
	return bytes;
}

json_t *fields_parse(const char *text, size_t length, size_t limit, int format, struct text *error)
{
	size_t mark = has_mark(text, length, UTF8_MARK) ? strlen(UTF8_MARK) : 0;
	json_error_t problem;
	json_t *document;
	json_int_t found;

	if (length > limit) {
		*error = text_format("it is larger than the limit of %zu MiB", limit >> 20);
		return NULL;
	}
	if (memory_to_parse(text, length) > (uint64_t)limit * MEMORY_PER_BYTE) {
		*error =
			text_format("it has so many values that reading it would take over %zu MiB",
				    (limit >> 20) * MEMORY_PER_BYTE);
		return NULL;
	}
	if (!length) {
		*error = text_format("it is empty, so it is not JSON");
		return NULL;
	}
	if (has_mark(text, length, "\xff\xfe") || has_mark(text, length, "\xfe\xff")) {
		*error = text_format("it is UTF-16; save it as UTF-8");
		return NULL;
	}
	document = json_loadb(text + mark, length - mark, JSON_REJECT_DUPLICATES, &problem);
	if (!document) {
		*error = text_format("it is not JSON: line %d: %s", problem.line, problem.text);
		text_clean(error->text);
		return NULL;
	}

	read_whole(json_object_get(document, "format"), &found);
	if (found >= 1 && found <= format)
		return document;
	if (found > format)
		*error = text_format(
			"it has format %lld, and this release reads up to %d; use a newer "
			"fi_loopnic",
			(long long)found, format);
	else
		*error = text_format("it has no \"format\" number");
	json_decref(document);
	return NULL;
}

/* Makes every text safe to print. A member whose key is not safe is none of ours, and is dropped.
 */
static void clean_document(json_t *json)
{
	const char *key;
	json_t *member;
	size_t index;
	void *next;

	if (json_is_string(json)) {
		char *text = cli_need(strdup(json_string_value(json)));

		text_clean(text);
		json_string_set_nocheck(json, text);
		free(text);
	}
	json_array_foreach(json, index, member)
		clean_document(member);
	json_object_foreach_safe(json, next, key, member)
	{
		char *clean_key = cli_need(strdup(key));

		text_clean(clean_key);
		if (strcmp(clean_key, key) != 0)
			json_object_del(json, key);
		else
			clean_document(member);
		free(clean_key);
	}
}

json_t *fields_load(const char *path, size_t limit, struct text *error)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "re") : stdin;
	char *text = cli_need(malloc(limit + 1));
	size_t length = file ? fread(text, 1, limit + 1, file) : 0;
	json_t *document = NULL;

	if (file && !ferror(file))
		document = fields_parse(text, length, limit, DOCUMENT_FORMAT, error);
	else
		*error = text_format("%s", strerror(errno));
	if (file && file != stdin)
		fclose(file);
	free(text);
	clean_document(document);
	return document;
}
