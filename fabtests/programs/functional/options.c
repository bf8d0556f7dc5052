/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The option letters are those of libfabric's fabtests. */
#include <errno.h>
#include <limits.h>
#include <time.h>
#include <unistd.h>

#include "shared.h"

struct ft_options ft_options = {
	.type = FI_EP_MSG,
	.operation = "write",
	.port = "47592",
	.size = 4096,
	.iterations = 1,
	.threads = 1,
};

static _Noreturn void usage(const char *purpose, int status)
{
	fprintf(status ? stderr : stdout,
		"Usage: %s [OPTION]... [SERVER]\n%s\nWithout SERVER it is the server.\n\n"
		"  -s ADDRESS  source address\n"
		"  -f FABRIC   fabric\n"
		"  -d DOMAIN   domain (RDMA device)\n"
		"  -p NAME     provider\n"
		"  -e TYPE     msg (default) or rdm\n"
		"  -o OP       write (default), read, writedata or send\n"
		"  -S BYTES    transfer size (4096)\n"
		"  -I COUNT    iterations or connections (1)\n"
		"  -B, -P PORT the server's port (47592)\n"
		"  -T COUNT    threads (1)\n"
		"  -c          ask for FI_COLLECTIVE too\n"
		"  -k          keep every connection open until all are made\n"
		"  -x COMMAND  run this between fi_getinfo and fi_connect\n",
		program_invocation_short_name, purpose);
	exit(status);
}

static int count_argument(int option)
{
	char *end;
	long value = strtol(optarg, &end, 10);

	if (*end || value < 1 || value > INT_MAX / 4) {
		fprintf(stderr, "-%c takes a positive whole number, not \"%s\"\n", option, optarg);
		exit(2);
	}
	return (int)value;
}

void ft_parse_options(int argc, char **argv, const char *purpose)
{
	int option;

	setvbuf(stdout, NULL, _IOLBF, 0);
	while ((option = getopt(argc, argv, "s:f:d:p:e:o:S:I:B:P:T:ckx:h")) != -1) {
		switch (option) {
		case 's':
			ft_options.source = optarg;
			break;
		case 'f':
			ft_options.fabric = optarg;
			break;
		case 'd':
			ft_options.domain = optarg;
			break;
		case 'p':
			ft_options.provider = optarg;
			break;
		case 'e':
			if (strcmp(optarg, "msg") != 0 && strcmp(optarg, "rdm") != 0)
				usage(purpose, 2);
			ft_options.type = strcmp(optarg, "rdm") ? FI_EP_MSG : FI_EP_RDM;
			break;
		case 'o':
			ft_options.operation = optarg;
			break;
		case 'S':
			ft_options.size = (size_t)count_argument(option);
			break;
		case 'I':
			ft_options.iterations = count_argument(option);
			break;
		case 'B':
		case 'P':
			ft_options.port = optarg;
			break;
		case 'T':
			ft_options.threads = count_argument(option);
			break;
		case 'c':
			ft_options.collective = true;
			break;
		case 'k':
			ft_options.keep = true;
			break;
		case 'x':
			ft_options.command = optarg;
			break;
		default:
			usage(purpose, option == 'h' ? 0 : 2);
		}
	}
	if (argc - optind > 1)
		usage(purpose, 2);
	ft_options.server = argv[optind];
}

int ft_complain(const char *what, int error)
{
	fprintf(stderr, "%s: %s: %d (%s)\n", program_invocation_short_name, what, error,
		fi_strerror(-error));
	return error;
}

int64_t ft_now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}
