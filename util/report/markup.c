/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "report/page.h"

#include <stdlib.h>
#include <string.h>

#include "base/cli.h"

void markup_text(FILE *out, const char *text)
{
	char *clean = cli_need(strdup(text));

	text_clean(clean);
	for (const char *at = clean; *at; at++) {
		if (strchr("<>&\"'", *at))
			fprintf(out, "&#%d;", *at);
		else
			fputc(*at, out);
	}
	free(clean);
}

void markup_wrap(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	markup_text(out, text);
	fputs(after, out);
}
