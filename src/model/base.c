/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "model/base.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY 8
#define GAP "..."

void *list_grow(void *items_pointer, size_t *count, size_t item_size)
{
	size_t used = *count;
	char *items;

	memcpy(&items, items_pointer, sizeof(items));
	/* The capacity is implied: it doubles whenever the count reaches a power of two. */
	if (!items || (used >= FIRST_CAPACITY && !(used & (used - 1)))) {
		items = reallocarray(items, used ? 2 * used : FIRST_CAPACITY, item_size);
		if (!items)
			return NULL;
		memcpy(items_pointer, &items, sizeof(items));
	}
	*count = used + 1;
	return memset(items + used * item_size, 0, item_size);
}

void text_vformat(char *to, size_t size, const char *format, va_list args)
{
	size_t tail = size / 2, length;
	va_list again;
	char *whole;

	va_copy(again, args);
	length = (size_t)vsnprintf(to, size, format, args);
	whole = length >= size && length <= INT_MAX ? malloc(length + 1) : NULL;
	if (whole) {
		vsnprintf(whole, length + 1, format, again);
		snprintf(to + size - tail - sizeof(GAP), tail + sizeof(GAP), GAP "%s",
			 whole + length - tail);
		free(whole);
	}
	va_end(again);
}

struct text text_format(const char *format, ...)
{
	struct text out;
	va_list args;

	va_start(args, format);
	text_vformat(out.text, sizeof(out.text), format, args);
	va_end(args);
	return out;
}

void text_join(struct text *list, const char *separator, const char *word)
{
	size_t used = strlen(list->text), room = sizeof(list->text) - used;

	if ((size_t)snprintf(list->text + used, room, "%s%s", used ? separator : "", word) >= room)
		memcpy(list->text + sizeof(list->text) - sizeof(GAP), GAP, sizeof(GAP));
}

void text_copy(char *to, size_t size, const char *from)
{
	if (!memccpy(to, from, '\0', size - 1))
		to[size - 1] = '\0';
}

bool text_begins_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

int64_t text_to_number(const char *text, int64_t otherwise)
{
	int64_t number;
	char *end;

	if (!text)
		return otherwise;
	errno = 0;
	number = strtoll(text, &end, 10);
	return errno || end == text || *end ? otherwise : number;
}
