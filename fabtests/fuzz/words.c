/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "launch/launch.h"

#include <stdio.h>

#include "fuzz.h"

/* Words that are put in single quotes are split into the same words again. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *line = strndup((const char *)data, size), **words = words_split(line), **again;
	char *quoted = NULL;
	size_t length, count = 0;
	FILE *out = open_memstream(&quoted, &length);

	for (; words && words[count]; count++) {
		fputs(" '", out);
		for (const char *at = words[count]; *at; at++)
			fprintf(out, *at == '\'' ? "'\\%c'" : "%c", *at);
		fputc('\'', out);
	}
	fclose(out);
	again = words_split(quoted);
	for (size_t i = 0; i < count; i++)
		if (!again || !again[i] || strcmp(again[i], words[i]) != 0)
			abort();
	words_free(again);
	words_free(words);
	free(quoted);
	free(line);
	return 0;
}
