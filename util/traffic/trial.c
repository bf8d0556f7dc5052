/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* In a child process, since a connection with no answer can block in the kernel for minutes. */
#include "traffic/burst.h"

#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <rdma/fi_errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/cli.h"
#include "base/system.h"
#include "decide/checks.h"
#include "decide/environment.h"
#include "decide/path.h"
#include "host/probe.h"
#include "observe/observe.h"

#define TRIAL_BYTES 8192
#define EXIT_WAIT_MS 500
/*
 * libfabric's start grows with the number of devices. After it a connection still gets this long,
 * since resolving a healthy neighbour can take all of verbs' time-out of 2 s, as it does on veth.
 */
#define LEAST_ANSWER_MS 3500
#define MAX_OVERTIME_MS 2000

/* Small enough for a pipe to carry in one piece. */
struct outcome {
	size_t path;
	bool reported, out_of_memory;
	bool lacks_device; /* libfabric did not offer it, so nothing was sent */
	struct rig_text failure;
};

struct attempt {
	const struct rig_path *path;
	int limit_ms;
	struct outcome outcome;
	pthread_t thread;
};

static void *try_path(void *argument)
{
	struct burst burst = { .operation = OP_READ, .direction = BOTH_WAYS, .size = TRIAL_BYTES };
	struct attempt *attempt = argument;
	struct outcome *outcome = &attempt->outcome;
	struct engine engine;
	struct histogram latency = { 0 };

	if (engine_open(&engine, attempt->path, (struct engine_shape){ 1, 1, TRIAL_BYTES },
			attempt->limit_ms, NULL)) {
		struct burst_result result;

		burst.latency = &latency;
		result = burst_run(&engine, &burst);
		outcome->failure = result.checks.wrong_bytes
					   ? rig_format("the data arrived damaged")
					   : result.failure;
	} else {
		outcome->failure = engine_failure(&engine);
		outcome->lacks_device = !engine.port[RIG_SIDE_A].info;
		outcome->out_of_memory = engine.error == -FI_ENOMEM || engine.error == -FI_EPERM;
	}
	outcome->reported = true;
	if (write(CHILD_KEPT_FD, outcome, sizeof(*outcome)) > 0)
		engine_close(&engine);
	return NULL;
}

/* On plain verbs, pinned by address, so that the answer does not depend on finding the provider. */
static _Noreturn void try_all(const struct rig_paths *paths, int limit_ms)
{
	struct attempt *attempts = cli_need(calloc(paths->list.count, sizeof(*attempts)));

	engine_select_provider("verbs");
	engine_load_provider();
	if (write(CHILD_KEPT_FD, "", 1) != 1)
		_exit(1);
	for (size_t i = 0; i < paths->list.count; i++) {
		attempts[i] =
			(struct attempt){ &paths->list.items[i], limit_ms, .outcome.path = i };
		if (pthread_create(&attempts[i].thread, NULL, try_path, &attempts[i]))
			_exit(1);
	}
	for (size_t i = 0; i < paths->list.count; i++)
		pthread_join(attempts[i].thread, NULL);
	_exit(0);
}

static bool read_by(int64_t deadline, int fd, void *data, size_t size)
{
	struct pollfd readable = { .fd = fd, .events = POLLIN };
	int64_t left = deadline - rig_now_ms();

	return left > 0 && poll(&readable, 1, (int)left) > 0 &&
	       read(fd, data, size) == (ssize_t)size;
}

/* False if the child never got as far as trying. */
static bool gather(int fd, int limit_ms, struct outcome *outcomes, size_t count)
{
	int64_t deadline = rig_now_ms() + limit_ms;
	struct outcome outcome;
	char started;

	if (!read_by(deadline + MAX_OVERTIME_MS - LEAST_ANSWER_MS, fd, &started, sizeof(started)))
		return false;
	if (deadline < rig_now_ms() + LEAST_ANSWER_MS)
		deadline = rig_now_ms() + LEAST_ANSWER_MS;
	for (size_t got = 0; got < count && read_by(deadline, fd, &outcome, sizeof(outcome)); got++)
		outcomes[outcome.path] = outcome;
	return true;
}

/* A card can work by the address of a bridge or bond, which takes the probes from its netdev. */
static bool hears_frames(const struct rig *rig, const struct rig_port *port)
{
	return port->transport != RIG_INFINIBAND && !rig_interceptor(rig, port, port->link);
}

static enum rig_hearing probe_ports(const struct rig *rig, const struct rig_path *path)
{
	struct probe probe = { .hurried = true };
	enum rig_hearing hearing = RIG_HEARING_UNKNOWN;
	bool sent;

	probe_add(&probe, path->port[0]->link);
	probe_add(&probe, path->port[1]->link);
	sent = probe_run(rig, &probe);
	if (probe.links.count && probe_partner(&probe, probe.links.items))
		hearing = RIG_HEARING_EACH_OTHER;
	else if (sent && probe.used_frames && hears_frames(rig, path->port[0]) &&
		 hears_frames(rig, path->port[1]))
		hearing = RIG_HEARING_NOTHING;
	probe_free(&probe);
	return hearing;
}

static void report(const struct rig *rig, const struct rig_path *path,
		   const struct outcome *outcome, int limit_ms, struct rig_findings *findings)
{
	struct rig_text failure = outcome->reported
					  ? outcome->failure
					  : rig_format("no answer in %d s", limit_ms / 1000);
	struct rig_firewall firewall;

	if (outcome->out_of_memory && rig->host.memlock != RIG_UNLIMITED) {
		rig_report_as(findings, RIG_FAILS, RIG_MEMLOCK,
			      rig_port_is_soft(path->port[0])
				      ? "sudo prlimit --pid $$ --memlock=67108864"
				      : RIG_FIX_NO_MEMLOCK,
			      "Locked memory is limited to %" PRId64
			      " KiB, too little for even a small connection: %s.",
			      rig->host.memlock / 1024, failure.text);
		return;
	}
	if (outcome->lacks_device &&
	    rig_suspect_variables(&rig->environment, path->port[0]->device, false, findings))
		return;
	rig_observe_firewall(&firewall);
	rig_explain_no_answer(rig, path, probe_ports(rig, path), &firewall, failure.text, findings);
	free(firewall.chains.items);
}

void trial_connect(const struct rig *rig, const struct rig_paths *paths, int limit_ms,
		   struct rig_findings *findings)
{
	struct outcome *outcomes;
	int channel[2];
	pid_t child;
	bool tried;

	if (!paths->list.count)
		return;
	if (pipe(channel) || (child = child_fork_detached(channel[1])) < 0) {
		rig_report(findings, RIG_UNREADABLE_RIG, "ulimit -a",
			   "No process could be started for a trial connection.");
		return;
	}
	if (!child)
		try_all(paths, limit_ms);

	close(channel[1]);
	outcomes = cli_need(calloc(paths->list.count, sizeof(*outcomes)));
	tried = gather(channel[0], limit_ms, outcomes, paths->list.count);
	close(channel[0]);
	child_wait(child, EXIT_WAIT_MS);

	if (!tried)
		rig_report(findings, RIG_UNREADABLE_RIG, "fi_info -p verbs; fi_loopnic test",
			   "libfabric did not start in time, so no connection was tried.");
	for (size_t i = 0; tried && i < paths->list.count; i++)
		if (!outcomes[i].reported || *outcomes[i].failure.text)
			report(rig, &paths->list.items[i], &outcomes[i], limit_ms, findings);
	free(outcomes);
}
