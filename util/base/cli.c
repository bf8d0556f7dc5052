/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "base/cli.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "model/snapshot.h"

#define MAX_OPTIONS 32

enum { OPTION_PORTS = 256, OPTION_JSON };

struct cli_options cli;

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

static _Noreturn void show_help(const struct cli_command *command)
{
	printf("Usage: fi_loopnic %s [OPTION]...%s%s\n%s.\n\n"
	       "  --ports A,B           the loop; each is an RDMA device, a netdev or an address\n"
	       "  %-21s one JSON document on standard output%s\n%s",
	       command->name, command->arguments ? " " : "",
	       command->arguments ? command->arguments : "", command->summary,
	       command->json_to_file ? "--json[=FILE]" : "--json",
	       command->json_to_file ? ", or in FILE" : "", command->help);
	exit(CLI_HOLDS);
}

static void set_ports(const char *source, const char *ports)
{
	struct rig_loop_names names;

	if (!rig_parse_ports(ports, strlen(ports), &names))
		cli_usage_error("%s takes two ports as A,B, such as mlx5_0,mlx5_1, not \"%s\"",
				source, ports);
	cli.ports = ports;
}

char **cli_parse(const struct cli_command *command, int argc, char **argv)
{
	struct option options[MAX_OPTIONS] = {
		{ "help", no_argument, NULL, 'h' },
		{ "ports", required_argument, NULL, OPTION_PORTS },
		{ "json", command->json_to_file ? optional_argument : no_argument, NULL,
		  OPTION_JSON },
	};
	const char *setting = getenv("FI_OFI_LOOPNIC_PORTS"), *json_path = NULL;
	bool has_stdout = output_reserve_standard_streams();
	int key;

	cli.command = command;
	for (size_t i = 0; command->options && command->options[i].name; i++)
		options[3 + i] = command->options[i];

	opterr = 0;
	for (int at = optind;
	     (key = getopt_long(argc, argv, command->options_anywhere ? ":h" : "+:h", options,
				NULL)) != -1;
	     at = optind) {
		if (key == 'h')
			show_help(command);
		if (key == ':' || key == '?')
			cli_usage_error(key == ':' ? "%s needs a value" : "no such option: %s",
					argv[command->options_anywhere ? MAX(at, optind - 1) : at]);
		if (key == OPTION_PORTS) {
			set_ports("--ports", optarg);
		} else if (key == OPTION_JSON) {
			cli.json = true;
			json_path = optarg;
		} else {
			command->option(key, optarg);
		}
	}
	if (argv[optind] && !command->arguments)
		cli_usage_error("unexpected argument \"%s\"", argv[optind]);
	if (!cli.ports && setting && *setting && !command->ignores_ports_setting)
		set_ports("FI_OFI_LOOPNIC_PORTS", setting);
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

struct rig_text cli_paint(FILE *out, enum cli_colour colour, const char *word)
{
	const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");

	if (!isatty(fileno(out)) || (no_colour && *no_colour) ||
	    (terminal && !strcmp(terminal, "dumb")))
		return rig_format("%s", word);
	return rig_format("\033[1;%dm%s\033[0m", colour, word);
}

unsigned int cli_families(void)
{
	const char *setting = getenv("FI_OFI_LOOPNIC_FAMILY");

	if (!setting || !*setting)
		return RIG_ANY_FAMILY;
	for (const struct rig_word *word = rig_family_words; word->text; word++)
		if (!strcasecmp(setting, word->text))
			return (unsigned int)word->value;
	cli_usage_error("FI_OFI_LOOPNIC_FAMILY takes auto, ipv4, ipv6 or link-local, not \"%s\"",
			setting);
}
