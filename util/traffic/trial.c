/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The trial connections of `doctor`. */
#include "traffic/burst.h"

#include <inttypes.h>
#include <rdma/fi_errno.h>
#include <stdlib.h>

#include "base/cli.h"
#include "base/system.h"
#include "decide/checks.h"
#include "decide/environment.h"
#include "decide/path.h"
#include "host/probe.h"
#include "observe/observe.h"

#define TRIAL_BYTES 8192

struct attempt {
	const struct rig_path *path;
	int limit_ms;
	bool has_ended, out_of_memory;
	bool lacks_device; /* libfabric did not offer it, so nothing was sent */
	struct rig_text failure;
};

static void *try_path(void *argument)
{
	struct histogram latency = { 0 };
	struct burst burst = { OP_READ, BOTH_WAYS, TRIAL_BYTES, .latency = &latency };
	struct attempt *attempt = argument;
	struct engine engine;

	if (engine_open(&engine, attempt->path, (struct engine_shape){ 1, 1, TRIAL_BYTES },
			attempt->limit_ms, NULL)) {
		struct burst_result result = burst_run(&engine, &burst);

		attempt->failure = result.checks.wrong_bytes
					   ? rig_format("the data arrived damaged")
					   : result.failure;
	} else {
		attempt->failure = engine_failure(&engine);
		attempt->lacks_device = !engine.port[RIG_SIDE_A].info;
		attempt->out_of_memory = engine.error == -FI_ENOMEM || engine.error == -FI_EPERM;
	}
	attempt->has_ended = true;
	engine_close(&engine);
	return NULL;
}

/* A card can use the address of a bridge or bond, which then intercepts the probe frames. */
static bool hears_frames(const struct rig *rig, const struct rig_port *port)
{
	return port->transport != RIG_INFINIBAND && !rig_interceptor(rig, port, port->link);
}

static enum rig_probe_result probe_ports(const struct rig *rig, const struct rig_path *path)
{
	struct probe probe = { .hurried = true };
	enum rig_probe_result probes = RIG_PROBES_UNKNOWN;
	bool sent;

	probe_add(&probe, path->port[0]->link);
	probe_add(&probe, path->port[1]->link);
	sent = probe_run(rig, &probe);
	if (probe.links.count && probe_partner(&probe, probe.links.items))
		probes = RIG_PROBES_ARRIVED;
	else if (sent && probe.used_frames && hears_frames(rig, path->port[0]) &&
		 hears_frames(rig, path->port[1]))
		probes = RIG_PROBES_LOST;
	probe_free(&probe);
	return probes;
}

static void report(const struct rig *rig, const struct attempt *attempt,
		   struct rig_findings *findings)
{
	const struct rig_path *path = attempt->path;
	struct rig_text failure =
		attempt->has_ended ? attempt->failure
				   : rig_format("no answer in %d s", attempt->limit_ms / 1000);
	struct rig_firewall firewall;

	if (attempt->out_of_memory && rig->host.memlock != RIG_UNLIMITED) {
		rig_report_as(findings, RIG_FAILS, RIG_MEMLOCK,
			      rig_fix_memlock(rig_driver_of(path->port[0])->offloaded
						      ? RIG_UNLIMITED
						      : 64 << 20),
			      "Locked memory is limited to %" PRId64
			      " KiB, too little for even a small connection: %s.",
			      rig->host.memlock / 1024, failure.text);
		return;
	}
	if (attempt->lacks_device &&
	    rig_suspect_variables(&rig->environment, path->port[0]->device, false, findings))
		return;
	rig_observe_firewall(&firewall);
	rig_explain_no_answer(rig, path, probe_ports(rig, path), &firewall, failure.text, findings);
	free(firewall.chains.items);
}

void trial_connect(const struct rig *rig, const struct rig_paths *paths, int limit_ms,
		   struct rig_findings *findings)
{
	size_t count = paths->list.count;
	struct attempt *attempts = child_share(count * sizeof(*attempts));
	int ret = 0;

	for (size_t i = 0; i < count; i++)
		attempts[i] = (struct attempt){ &paths->list.items[i], limit_ms };
	if (count)
		ret = traffic_run_in_child(try_path, attempts, count, sizeof(*attempts), limit_ms);

	if (ret == -ECHILD)
		rig_report(findings, RIG_UNREADABLE_RIG, rig_fix_run("ulimit -a"),
			   "No process could be started for a trial connection.");
	else if (ret)
		rig_report(findings, RIG_UNREADABLE_RIG,
			   rig_fix_run("fi_info -p verbs; fi_loopnic test"),
			   "libfabric did not start in time, so no connection was tried.");
	for (size_t i = 0; !ret && i < count; i++)
		if (!attempts[i].has_ended || *attempts[i].failure.text)
			report(rig, &attempts[i], findings);
	child_unshare(attempts, count * sizeof(*attempts));
}
