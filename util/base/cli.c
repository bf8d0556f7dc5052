/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "base/cli.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "model/snapshot.h"
#include "model/units.h"
#include "observe/observe.h"

#define HELP_INDENT 24
/* getopt_long() returns this plus an option's index, which no short option can be taken for. */
#define FIRST_KEY 256

struct cli_options cli;
static const char *json_path;

static void __attribute__((format(printf, 1, 0))) say(const char *format, va_list args)
{
	fflush(stdout);
	fputs("fi_loopnic: ", stderr);
	vfprintf(stderr, format, args);
	fputc('\n', stderr);
}

void cli_warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(format, args);
	va_end(args);
}

void cli_usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(format, args);
	va_end(args);
	fprintf(stderr, "Try \"fi_loopnic %s%s--help\".\n", cli.command ? cli.command->name : "",
		cli.command ? " " : "");
	exit(CLI_USAGE);
}

void *cli_need(void *pointer)
{
	if (!pointer) {
		cli_warn("out of memory");
		exit(CLI_CANNOT_TELL);
	}
	return pointer;
}

char *cli_format(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return cli_need(text);
}

FILE *cli_create(const char *option, const char *path)
{
	FILE *file = fopen(path, "we");

	if (!file)
		cli_usage_error("%s: cannot write %s: %s", option, path, strerror(errno));
	return file;
}

bool cli_close(FILE *file, const char *what)
{
	bool failed = ferror(file);

	if (fclose(file) || failed) {
		cli_warn("cannot write %s: %s", what, strerror(errno));
		return false;
	}
	return true;
}

static bool parse_ports(const char *text)
{
	cli.ports = text;
	return group_name_count(text);
}

static const struct cli_option ports_option = {
	"ports",
	"A,B",
	"the loop, or more ports of a switch; RDMA devices, netdevs or addresses",
	.parse = parse_ports,
	.takes = "two ports as A,B, such as mlx5_0,mlx5_1",
	.choices = "<port>"
};

/* The two options that every command has, then its own, then NULL. */
static const struct cli_option *option_at(const struct cli_command *command, int index)
{
	static const struct cli_option json[] = {
		{ "json", NULL, "one JSON document on standard output", .flag = &cli.json },
		{ "json", "[=FILE]", "one JSON document on standard output, or in FILE",
		  .flag = &cli.json, .text = &json_path },
	};

	if (index < 2)
		return index ? &json[command->json_to_file] : &ports_option;
	if (!command->options || !command->options[index - 2].name)
		return NULL;
	return &command->options[index - 2];
}

static bool needs_value(const struct cli_option *option)
{
	return option->value && *option->value != '[';
}

static _Noreturn void show_help(const struct cli_command *command)
{
	const struct cli_option *option;

	printf("Usage: fi_loopnic %s [OPTION]...%s%s\n%s.\n\n", command->name,
	       command->arguments ? " " : "", command->arguments ? command->arguments : "",
	       command->summary);
	for (int i = 0; (option = option_at(command, i)); i++) {
		int width = printf("  --%s%s%s  ", option->name, needs_value(option) ? " " : "",
				   option->value ? option->value : "");

		printf("%*s", MAX(HELP_INDENT - width, 0), "");
		for (const char *at = option->help; *at; at++)
			printf("%c%*s", *at, *at == '\n' ? HELP_INDENT : 0, "");
		putchar('\n');
	}
	if (command->notes)
		printf("\n%s\n", command->notes);
	printf("\nExample: %s\nMore: man fi_loopnic-%s\n", command->example, command->name);
	exit(CLI_HOLDS);
}

void cli_complete(const struct cli_command *command, const char *previous)
{
	const struct cli_option *option;

	for (int i = 0; (option = option_at(command, i)); i++) {
		if (!needs_value(option) ||
		    strcmp(previous, text_format("--%s", option->name).text) != 0)
			continue;
		if (option->choices)
			puts(option->choices);
		else if (!strcmp(option->value, "FILE"))
			puts("<file>");
		return;
	}
	puts(command->takes_files ? "--help <file>" : "--help");
	for (int i = 0; (option = option_at(command, i)); i++)
		printf("--%s\n", option->name);
}

/* @source is the option or the setting that gave @text. A bad value ends the program. */
static void store(const struct cli_option *option, const char *source, const char *text)
{
	struct text takes = { "" };

	if (option->flag)
		*option->flag = true;
	if (option->text)
		*option->text = text;
	if (option->seconds && !units_parse_time(text, 1, option->seconds))
		takes = text_format("a time such as 30, 30s, 10m or 2h");
	if (option->percent && !units_parse_percentage(text, option->percent))
		takes = text_format("a percentage up to 100, such as 95 or 95%%");
	if (option->count) {
		int64_t number = text_to_number(text, -1);

		*option->count = (size_t)number;
		if (number < option->least || number > option->most)
			takes = text_format("a whole number from %" PRId64 " to %" PRId64,
					    option->least, option->most);
	}
	if (option->parse && !option->parse(text))
		takes = text_format("%s", option->takes);
	if (*takes.text)
		cli_usage_error("%s takes %s, not \"%s\"", source, takes.text, text);
}

static const struct option *getopt_table(const struct cli_command *command)
{
	static LIST_OF(struct option) table;
	const struct cli_option *option;

	*cli_append(table) = (struct option){ "help", no_argument, NULL, 'h' };
	for (int i = 0; (option = option_at(command, i)); i++) {
		int has_arg = needs_value(option) ? required_argument : optional_argument;

		*cli_append(table) =
			(struct option){ option->name, option->value ? has_arg : no_argument, NULL,
					 FIRST_KEY + i };
	}
	cli_append(table);
	return table.items;
}

char **cli_parse(const struct cli_command *command, int argc, char **argv)
{
	const char *letters = command->takes_files ? ":h" : "+:h";
	const char *setting = get_setting("FI_OFI_LOOPNIC_PORTS");
	const struct option *table = getopt_table(command);
	bool has_stdout = output_reserve_standard_streams();
	int key;

	cli.command = command;
	opterr = 0;
	for (int at = optind; (key = getopt_long(argc, argv, letters, table, NULL)) != -1;
	     at = optind) {
		const struct cli_option *option;

		if (key == 'h')
			show_help(command);
		if (key == ':' || key == '?')
			cli_usage_error(key == ':' ? "%s needs a value" : "no such option: %s",
					argv[command->takes_files ? MAX(at, optind - 1) : at]);
		option = option_at(command, key - FIRST_KEY);
		store(option, text_format("--%s", option->name).text, optarg);
	}
	if (argv[optind] && !command->arguments)
		cli_usage_error("unexpected argument \"%s\"", argv[optind]);
	if (!cli.ports && setting && *setting && !command->ignores_ports_setting)
		store(&ports_option, "FI_OFI_LOOPNIC_PORTS", setting);
	if (cli.json && !json_path && !has_stdout)
		cli_usage_error("--json: standard output is closed");
	if (json_path)
		cli.json_output = output_prepare("--json", json_path);
	return argv + optind;
}

bool cli_json_takes_stdout(void)
{
	return cli.json && !cli.json_output;
}

FILE *cli_text(void)
{
	return cli_json_takes_stdout() ? stderr : stdout;
}

struct text cli_paint(FILE *out, enum cli_colour colour, const char *word)
{
	const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");

	if (!isatty(fileno(out)) || (no_colour && *no_colour) ||
	    (terminal && !strcmp(terminal, "dumb")))
		return text_format("%s", word);
	return text_format("\033[1;%dm%s\033[0m", colour, word);
}

unsigned int cli_families(void)
{
	const char *setting = get_setting("FI_OFI_LOOPNIC_FAMILY");

	if (!setting || !*setting)
		return FAMILY_ANY;
	for (const struct setting_word *word = family_words; word->text; word++)
		if (!strcasecmp(setting, word->text))
			return (unsigned int)word->value;
	cli_usage_error("FI_OFI_LOOPNIC_FAMILY takes auto, ipv4, ipv6 or link-local, not \"%s\"",
			setting);
}
