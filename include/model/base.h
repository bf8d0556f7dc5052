/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Small helpers for arrays and text. */
#ifndef MODEL_BASE_H
#define MODEL_BASE_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* A growing array. Zeroed memory is an empty one. */
#define LIST_OF(type)         \
	struct {              \
		type *items;  \
		size_t count; \
	}

#define list_foreach(item, list)                             \
	for (__typeof__(*(list).items) *item = (list).items; \
	     (item) && (item) < (list).items + (list).count; (item)++)

/* Adds a zeroed item and returns it, or NULL when memory has run out. */
#define list_append(list)                                                  \
	((__typeof__((list).items))list_grow(&(list).items, &(list).count, \
					     sizeof(__typeof__(*(list).items))))

void *list_grow(void *items_pointer, size_t *count, size_t item_size);

/* Short text that is returned by value, so that it can stand in a printf argument. */
struct text {
	char text[1024];
};

/* A text that does not fit keeps its start and its end, with "..." in place of its middle. */
void text_vformat(char *to, size_t size, const char *format, va_list args);
struct text text_format(const char *format, ...) PRINTF_LIKE(1);
/* Adds @word to a list that @separator divides; a list that overflows ends in "...". */
void text_join(struct text *list, const char *separator, const char *word);

/* A table of the words that a setting takes ends with an empty one. */
struct setting_word {
	const char *text;
	int value;
};

/* Copies into a char array, cutting what does not fit. */
#define text_set(array, value) text_copy(array, sizeof(array), value)
void text_copy(char *to, size_t size, const char *from);

bool text_begins_with(const char *text, const char *start);

/* The decimal number that is all of @text, or @otherwise. */
int64_t text_to_number(const char *text, int64_t otherwise);

#endif
