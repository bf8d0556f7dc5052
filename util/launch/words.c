/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* wordexp() will not do: it refuses the braces of placeholders, and expands variables and globs. */
#include "launch/launch.h"

#include <stdlib.h>
#include <string.h>

#include "base/cli.h"

#define BLANKS " \t\r\n"

/* Returns where the word ends, or NULL within quotes. */
static const char *read_word(const char *at, FILE *word)
{
	char quote = '\0';

	for (; *at && (quote || !strchr(BLANKS, *at)); at++) {
		bool escapes = *at == '\\' && at[1] && quote != '\'' &&
			       (!quote || strchr("\"\\$`\n", at[1]));

		if (escapes) {
			if (*++at != '\n')
				fputc(*at, word);
		} else if (*at == quote) {
			quote = '\0';
		} else if (!quote && (*at == '\'' || *at == '"')) {
			quote = *at;
		} else {
			fputc(*at, word);
		}
	}
	return quote ? NULL : at;
}

static const char *skip_blanks(const char *at)
{
	for (at += strspn(at, BLANKS); !strncmp(at, "\\\n", 2); at += strspn(at, BLANKS))
		at += 2;
	return at;
}

char **words_split(const char *line)
{
	LIST_OF(char *) words = { 0 };

	while (line && *(line = skip_blanks(line))) {
		char *text = NULL;
		size_t length;
		FILE *word = cli_need(open_memstream(&text, &length));

		line = read_word(line, word);
		*cli_append(words) = cli_need(fclose(word) ? NULL : text);
	}
	cli_append(words);
	if (line)
		return words.items;
	words_free(words.items);
	return NULL;
}

void words_free(char **words)
{
	for (char **word = words; word && *word; word++)
		free(*word);
	free(words);
}
