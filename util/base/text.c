/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "base/cli.h"

#include <stdlib.h>
#include <string.h>

/* The length of the character at @text, or 0 if it is not UTF-8. jansson is the judge. */
static size_t character_length(const char *text)
{
	for (size_t length = 2; length <= 4 && text[length - 1]; length++) {
		json_t *character = json_stringn(text, length);

		json_decref(character);
		if (character)
			return length;
	}
	return 0;
}

void text_clean(char *text)
{
	while (*text) {
		unsigned char byte = (unsigned char)*text;
		size_t length = byte >= 0x80 ? character_length(text) : byte >= ' ' && byte != 0x7f;

		if (!length)
			*text = '?';
		text += length ? length : 1;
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
	char *line = NULL;
	size_t length;
	FILE *out = cli_need(open_memstream(&line, &length));

	for (char *const *word = words; word && *word; word++) {
		if (word != words)
			fputc(' ', out);
		if (!strcmp(rig_quote(*word).text, *word)) {
			fputs(*word, out);
			continue;
		}
		fputc('\'', out);
		for (const unsigned char *at = (const unsigned char *)*word; *at; at++) {
			if (*at < ' ')
				fprintf(out, "'$'\\%03o''", *at);
			else
				fprintf(out, *at == '\'' ? "'\\%c'" : "%c", *at);
		}
		fputc('\'', out);
	}
	return cli_need(fclose(out) ? NULL : line);
}
