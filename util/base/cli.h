/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The command line, and what the tool writes. */
#ifndef BASE_CLI_H
#define BASE_CLI_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#include "model/base.h"

/* Files that a reader always finds whole: the old one or the new one. */

struct output;

/* Changes no file. Ends the program if @path cannot be written, or another option has named it. */
struct output *output_prepare(const char *option, const char *path);
/* The file is replaced when the stream is closed, unless nothing was written or a write failed. */
FILE *output_begin(struct output *output);
/* For a file of the tool's own. The next call removes a draft that a kill left. Returns 0 or
 * -errno. */
int output_replace(const char *path, const char *draft_path, mode_t mode, const char *text);
/* A pipe or a device takes one document only. */
bool output_is_replaceable(const struct output *output);
const char *output_path(const struct output *output);

/* Keeps files from taking the place of closed standard streams. False if stdout was closed. */
bool output_reserve_standard_streams(void);

/* What every subcommand shares: options, exit codes and messages. */

enum cli_status { CLI_HOLDS, CLI_FAULT, CLI_USAGE, CLI_CANNOT_TELL };

/* One row gives an option's parsing, its help and its shell completion. */
struct cli_option {
	const char *name;
	const char *value; /* its name in the help, or NULL for none. FILE completes as a path. */
	const char *help;

	bool *flag; /* set when the option is given */
	/* At most one of these takes the value, and so gives its type. */
	const char **text;
	double *seconds, *percent;
	size_t *count;			 /* from .least to .most */
	bool (*parse)(const char *text); /* any other type; called for each use of the option */

	int64_t least, most;
	const char *takes;   /* what .parse accepts, for the error message */
	const char *choices; /* the words that the shell offers, divided by spaces */
};

struct cli_command {
	const char *name, *summary;
	const char *arguments;		  /* set if it takes any but options */
	const struct cli_option *options; /* its own, ending with an empty row */
	const char *notes;		  /* for the help, if it has any */
	const char *example;
	bool json_to_file; /* it takes --json=FILE */
	bool ignores_ports_setting;
	bool takes_files; /* its arguments are files, so options may follow them */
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
/* Prints the words that may follow @previous. <file> and <port> stand for the names of those. */
void cli_complete(const struct cli_command *command, const char *previous);
_Noreturn void cli_usage_error(const char *format, ...) PRINTF_LIKE(1);
/* A line on standard error, behind the program's name. */
void cli_warn(const char *format, ...) PRINTF_LIKE(1);
/* Ends the program if @pointer is NULL. */
void *cli_need(void *pointer);
/* A formatted text of any length, which the caller frees. */
char *cli_format(const char *format, ...) PRINTF_LIKE(1);
#define cli_append(list) ((__typeof__((list).items))cli_need(list_append(list)))
/* Opens a file that grows as the work goes on. Reports use output_prepare(). */
FILE *cli_create(const char *option, const char *path);
bool cli_close(FILE *file, const char *what);

bool cli_json_takes_stdout(void);
/* Where text for people goes: standard output, unless the JSON document does. */
FILE *cli_text(void);
enum cli_colour { CLI_RED = 31, CLI_GREEN = 32, CLI_YELLOW = 33 };
struct text cli_paint(FILE *out, enum cli_colour colour, const char *word);

/* The families that FI_OFI_LOOPNIC_FAMILY allows. */
unsigned int cli_families(void);

/* Users' text, made safe for any reader. */

/* Text that any reader takes: what is not UTF-8, and control characters, become '?'. */
void text_clean(char *text);
json_t *text_json(const char *text);
/* null for the empty text. */
json_t *text_json_or_null(const char *text);
/* @words, which end with NULL, as a line for a shell. The caller frees it. */
char *text_command_line(char *const *words);

/* Who made a report: which release, where, when and by what command. */

/* Call it first of all. */
void origin_set(char *const *arguments);
char *const *origin_arguments(void);
/* The members version, host, started and command. */
json_t *origin_json(void);

#endif
