/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What every subcommand shares: options, exit codes, and saying things. */
#ifndef BASE_CLI_H
#define BASE_CLI_H

#include <getopt.h>
#include <jansson.h>
#include <stdio.h>

#include "base/output.h"
#include "rig/model/base.h"

enum cli_status { CLI_HOLDS, CLI_FAULT, CLI_USAGE, CLI_CANNOT_TELL };

struct cli_command {
	const char *name, *summary;
	const char *arguments; /* set if it takes any but options */
	const char *help;      /* its own options, and an example */
	const struct option *options;
	bool json_to_file; /* it takes --json=FILE */
	bool ignores_ports_setting;
	bool options_anywhere; /* its arguments are no command, so options may follow them */
	void (*option)(int key, const char *value);
	int (*run)(char **arguments);
};

struct cli_options {
	const struct cli_command *command;
	const char *ports; /* from --ports, else from FI_OFI_LOOPNIC_PORTS */
	bool json;
	struct output *json_output; /* of --json=FILE */
};

extern struct cli_options cli;

/* Returns the arguments that follow the options. */
char **cli_parse(const struct cli_command *command, int argc, char **argv);
_Noreturn void cli_usage_error(const char *format, ...) RIG_PRINTF(1);
/* A line on standard error, behind the program's name. */
void cli_warn(const char *format, ...) RIG_PRINTF(1);
/* Ends the program if @pointer is NULL. */
void *cli_need(void *pointer);
#define cli_append(list) ((__typeof__((list).items))cli_need(rig_append(list)))
/* Opens a file that grows as the work goes on. Reports use output_prepare(). */
FILE *cli_create(const char *option, const char *path);
bool cli_close(FILE *file, const char *what);

bool cli_json_takes_stdout(void);
/* Where text for people goes: standard output, unless the JSON document does. */
FILE *cli_text(void);
enum cli_colour { CLI_RED = 31, CLI_GREEN = 32, CLI_YELLOW = 33 };
struct rig_text cli_paint(FILE *out, enum cli_colour colour, const char *word);

/* The families that FI_OFI_LOOPNIC_FAMILY allows. */
unsigned int cli_families(void);

#endif
