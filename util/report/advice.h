/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The next step for a command that did not cross. */
#ifndef REPORT_ADVICE_H
#define REPORT_ADVICE_H

#include "report/proof.h"

struct attempt {
	char *const *line; /* the tool's own arguments, from its name on */
	char *const *command;
	bool is_pinned, counts_kernel;
	bool cannot_be_pinned;
	int status;
};

struct advice {
	const char *why; /* NULL if there is no next step */
	char *command;	 /* a line for a shell, which the caller frees */
};

struct advice advice_for(const struct proof *proof, const struct attempt *attempt);

#endif
