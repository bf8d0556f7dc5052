/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "config.h"

#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"
#include "cmd/commands.h"

static const struct cli_command *const commands[] = {
	&list_command, &doctor_command, &snapshot_command,  &up_command,    &down_command,
	&run_command,  &test_command,	&calibrate_command, &judge_command, &compare_command,
};

static int show_help(void)
{
	puts("Usage: fi_loopnic [COMMAND] [OPTION]...\n"
	     "Send RDMA traffic over a loop cable between two ports of this host, and prove it.\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %-9s %s\n", commands[i]->name, commands[i]->summary);
	puts("\nWith no command it lists. \"fi_loopnic COMMAND --help\" shows the options.\n"
	     "Exit status: 0 holds; 1 the host or the result is at fault; 2 wrong usage; 3 cannot "
	     "tell.\n"
	     "\nExample: fi_loopnic doctor && fi_loopnic test");
	return CLI_HOLDS;
}

/* libfabric's PSM libraries install handlers for these, which exit with 1 or write a file. */
static void restore_signals(void)
{
	static const int caught[] = { SIGINT, SIGTERM, SIGSEGV, SIGBUS, SIGILL, SIGABRT };

	for (size_t i = 0; i < ARRAY_SIZE(caught); i++)
		if (signal(caught[i], SIG_DFL) == SIG_IGN)
			signal(caught[i], SIG_IGN);
}

static const struct cli_command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(name, commands[i]->name))
			return commands[i];
	return NULL;
}

/* For the shell's completion script: prints the words that may follow those in @typed. */
static int complete(int count, char **typed)
{
	if (!count) {
		puts("--help --version");
		for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
			puts(commands[i]->name);
	} else {
		const struct cli_command *command = find_command(*typed);

		cli_complete(command ? command : &list_command, typed[count - 1]);
	}
	return CLI_HOLDS;
}

static int dispatch(int argc, char **argv)
{
	const char *word = argc > 1 ? argv[1] : "-";
	const struct cli_command *command = find_command(word);

	if (command)
		return command->run(cli_parse(command, argc - 1, argv + 1));
	if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help"))
		return show_help();
	if (!strcmp(word, "--version")) {
		puts("fi_loopnic " PACKAGE_VERSION);
		return CLI_HOLDS;
	}
	if (!strcmp(word, "__complete"))
		return complete(argc - 2, argv + 2);
	if (*word != '-')
		cli_usage_error("no such command: %s", word);
	return list_command.run(cli_parse(&list_command, argc, argv));
}

/* jansson's parser would call a failed allocation a syntax error, and its builders drop members. */
static void *allocate_json(size_t size)
{
	return cli_need(malloc(size));
}

int main(int argc, char **argv)
{
	int status;

	/* For the width of names in tables only: numbers stay in the C form. */
	setlocale(LC_CTYPE, "");
	setvbuf(stdout, NULL, _IOLBF, 0);
	origin_set(argv);
	restore_signals();
	json_set_alloc_funcs(allocate_json, free);

	status = dispatch(argc, argv);
	return cli_close(stdout, "standard output") || status ? status : CLI_CANNOT_TELL;
}
