/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <err.h>
#include <signal.h>
#include <string.h>

#include "streams.h"

int main(int argc, char **argv)
{
	signal(SIGPIPE, SIG_IGN);
	if (argc > 2 && !strcmp(argv[1], "inside"))
		return serve_inside(argv + 2);
	if (argc == 4 && !strcmp(argv[1], "outside"))
		return serve_outside(argv[2], *argv[3]);
	errx(2, "only fi_loopnic_vm has a use for this program");
}
