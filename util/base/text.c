/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "base/cli.h"

#include <stdlib.h>
#include <string.h>

#include "model/fix.h"

/* Characters that command a terminal, change the direction of text, or are invisible. */
static const struct {
	uint32_t first, last;
} controls[] = {
	{ 0x00, 0x1f },	      { 0x7f, 0x9f },	    { 0xad, 0xad },	  { 0x61c, 0x61c },
	{ 0x180e, 0x180e },   { 0x200b, 0x200f },   { 0x2028, 0x202e },	  { 0x2060, 0x206f },
	{ 0xfeff, 0xfeff },   { 0xfff9, 0xfffb },   { 0xfffe, 0xffff },	  { 0x13430, 0x1343f },
	{ 0x1bca0, 0x1bca3 }, { 0x1d173, 0x1d17a }, { 0xe0000, 0xe007f },
};

/* The length of the character at @text, or 0 if jansson does not take it for UTF-8. */
static size_t character_length(const char *text)
{
	if ((unsigned char)*text < 0x80)
		return 1;
	for (size_t length = 2; length <= 4 && text[length - 1]; length++) {
		json_t *character = json_stringn(text, length);

		json_decref(character);
		if (character)
			return length;
	}
	return 0;
}

static bool is_control(const unsigned char *character, size_t length)
{
	uint32_t code = length > 1 ? *character & (0x7fU >> length) : *character;

	for (size_t i = 1; i < length; i++)
		code = code << 6 | (character[i] & 0x3f);
	for (size_t i = 0; i < ARRAY_SIZE(controls) && code >= controls[i].first; i++)
		if (code <= controls[i].last)
			return true;
	return false;
}

void text_clean(char *text)
{
	while (*text) {
		size_t length = character_length(text);

		if (length && !is_control((const unsigned char *)text, length))
			text += length;
		else
			*text++ = '?';
	}
}

json_t *text_json(const char *text)
{
	char *copy = cli_need(strdup(text));
	json_t *value;

	text_clean(copy);
	value = json_string(copy);
	free(copy);
	return value;
}

json_t *text_json_or_null(const char *text)
{
	return *text ? text_json(text) : json_null();
}

char *text_command_line(char *const *words)
{
	return cli_need(command_line(words));
}
