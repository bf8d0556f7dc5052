/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A client whose child uses the layer while the parent is connected. loopnic_listener serves it. */
#include <sys/wait.h>
#include <unistd.h>

#include "shared.h"

static int call(struct ft_link *link)
{
	struct fi_info *info;
	int status;
	pid_t child;

	FT_TRY(ft_start_client(link));
	child = fork();
	FT_EXPECT(child >= 0);
	if (!child) {
		alarm(FT_TIMEOUT_MS / 1000);
		_exit(ft_getinfo(ft_options.server, &info) ||
		      strcmp(info->domain_attr->name, link->info->domain_attr->name) != 0);
	}
	FT_EXPECT(waitpid(child, &status, 0) == child && status == 0);
	return ft_exchange(link, true, 0);
}

int main(int argc, char **argv)
{
	struct ft_link link = { 0 };
	int ret;

	ft_parse_options(argc, argv, "Connects to SERVER, forks, and then transfers.");
	ret = call(&link);
	ft_close(&link);
	return ret ? 1 : 0;
}
