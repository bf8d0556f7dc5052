/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The members of a report's objects. One that is absent, or null, reads as "", 0 or false. */
#ifndef REPORT_MEMBER_H
#define REPORT_MEMBER_H

#include <jansson.h>
#include <stdbool.h>

static inline const char *member_text(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

static inline double member_number(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

static inline bool member_is_number(const json_t *object, const char *key)
{
	return json_is_number(json_object_get(object, key));
}

static inline bool member_is_true(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

/* Over the list that is @object's member @key. */
#define member_foreach(item, object, key)                                                         \
	for (const json_t *item##_list = json_object_get(object, key), *item; item##_list;        \
	     item##_list = NULL)                                                                  \
		for (size_t item##_index = 0; (item = json_array_get(item##_list, item##_index)); \
		     item##_index++)

#endif
