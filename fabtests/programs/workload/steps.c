/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <arpa/inet.h>
#include <net/if.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

#define MOST_STEPS 16

static const char usage[] =
	"Usage: loopnic_workload [-t | -f] [-s] [-e exit|_exit|exec|kill] [-x COMMAND]... "
	"cm|rc|uc|ud|mc,FROM,TO,BYTES[,MS[,COUNT]]...\n"
	"Each step connects FROM to TO, sends one message, holds for MS, and closes, COUNT times.\n"
	"The kind mc is multicast, and udp floods for MS, once in COUNT ms.\n"
	"The kinds reads and writes connect a QP of FROM to itself, for COUNT such operations.\n"
	"  -t  all steps at once, in threads\n"
	"  -f  after each step, fork a child that exits\n"
	"  -s  connect the last step, if plain verbs, by system calls that no library sees;\n"
	"      with cm and -e, make a further QP that is never connected\n"
	"  -x  in each cm step, run COMMAND and then send another message\n"
	"  -e  end in this way, with the connections open\n";

struct job {
	struct step step;
	void (*run)(const struct step *step);
	pthread_t thread;
};

static void parse_address(char *text, struct sockaddr_storage *address)
{
	struct sockaddr_in6 *in6 = (struct sockaddr_in6 *)address;
	const char *ip = strsep(&text, "%");

	MUST(ip);
	address->ss_family = strchr(ip, ':') ? AF_INET6 : AF_INET;
	MUST(inet_pton(address->ss_family, ip,
		       address->ss_family == AF_INET6
			       ? (void *)&in6->sin6_addr
			       : &((struct sockaddr_in *)address)->sin_addr) == 1);
	if (text)
		in6->sin6_scope_id = if_nametoindex(text);
}

static int number(const char *text, int otherwise)
{
	return text ? (int)strtol(text, NULL, 10) : otherwise;
}

static void parse_step(char *text, struct job *job)
{
	static const struct {
		const char *name;
		void (*run)(const struct step *step);
	} kinds[] = { { "cm", run_cm },		  { "rc", run_rc },
		      { "uc", run_uc },		  { "ud", run_ud },
		      { "mc", run_multicast },	  { "udp", run_udp },
		      { "reads", run_own_reads }, { "writes", run_own_writes } };
	const char *kind = strsep(&text, ",");

	for (size_t i = 0; i < sizeof(kinds) / sizeof(kinds[0]); i++)
		if (!strcmp(kind, kinds[i].name))
			job->run = kinds[i].run;
	MUST(job->run);
	parse_address(strsep(&text, ","), &job->step.from);
	parse_address(strsep(&text, ","), &job->step.to);
	job->step.bytes = (size_t)number(strsep(&text, ","), 0);
	job->step.hold_ms = number(strsep(&text, ","), 0);
	job->step.count = number(strsep(&text, ","), 1);
}

static void *run_job(void *argument)
{
	const struct job *job = argument;

	job->run(&job->step);
	return NULL;
}

static void fork_and_exit(void)
{
	pid_t child = fork();

	if (!child)
		exit(0);
	MUST(child > 0 && waitpid(child, NULL, 0) == child);
}

int workload_main(int argc, char **argv)
{
	static struct job jobs[MOST_STEPS];
	static char *commands[MOST_STEPS + 1];
	bool in_threads = false, forks = false, hides = false;
	const char *ending = "";
	int key, count, command_count = 0;

	while ((key = getopt(argc, argv, "tfse:x:")) != -1 && key != '?') {
		in_threads |= key == 't';
		forks |= key == 'f';
		hides |= key == 's';
		ending = key == 'e' ? optarg : ending;
		if (key == 'x' && command_count < MOST_STEPS)
			commands[command_count++] = optarg;
	}
	count = argc - optind;
	if (key == '?' || count < 1 || count > MOST_STEPS)
		return fputs(usage, stderr), 2;

	for (int i = 0; i < count; i++) {
		parse_step(argv[optind + i], &jobs[i]);
		jobs[i].step.commands = commands;
		jobs[i].step.closes = !*ending;
		jobs[i].step.is_hidden = hides && i == count - 1;
		if (in_threads)
			MUST(!pthread_create(&jobs[i].thread, NULL, run_job, &jobs[i]));
		else
			run_job(&jobs[i]);
		if (forks)
			fork_and_exit();
	}
	for (int i = 0; in_threads && i < count; i++)
		pthread_join(jobs[i].thread, NULL);

	if (!strcmp(ending, "_exit"))
		_exit(0);
	if (!strcmp(ending, "kill"))
		raise(SIGKILL);
	if (!strcmp(ending, "exec"))
		MUST(!execlp("true", "true", NULL));
	return 0;
}
