/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "traffic/trial.h"

#include <errno.h>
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
#include "traffic/burst.h"
#include "traffic/survey.h"

#define TRIAL_BYTES 8192
/* Enough packets for damage to a few in a hundred to show. */
#define JUDGED_MESSAGES 16

struct attempt {
	const struct snapshot *snap;
	const struct path *path;
	int limit_ms;
	bool judges_link;
	struct path_survey survey;
	uint64_t wrong_bytes;
	enum trial_stage stage; /* the one that it reached */
	bool out_of_memory;
	struct text failure;
};

static void try_verbs(struct attempt *attempt)
{
	struct histogram latency = { 0 };
	struct burst burst = { OP_READ,
			       BOTH_WAYS,
			       TRIAL_BYTES,
			       .checks_all = true,
			       .latency = &latency,
			       .least_messages = attempt->judges_link ? JUDGED_MESSAGES : 0 };
	struct engine engine;

	if (engine_open(&engine, attempt->snap, attempt->path,
			(struct engine_shape){ 1, 1, TRIAL_BYTES }, attempt->limit_ms / 2, NULL)) {
		struct burst_result result = burst_run(&engine, &burst);

		attempt->wrong_bytes = result.checks.wrong_bytes;
		attempt->failure = result.failure;
	} else {
		attempt->failure = engine_failure(&engine);
		attempt->out_of_memory = engine.error == ENOMEM || engine.error == EPERM;
	}
	engine_close(&engine);
}

static void *try_path(void *argument)
{
	struct attempt *attempt = argument;
	const struct host *host = &attempt->snap->host;
	int ret = 0;

	attempt->survey = survey_path(attempt->snap, attempt->path);
	if (attempt->judges_link &&
	    check_survey(attempt->snap, attempt->path, &attempt->survey, NULL) >= EFFECT_FAILS)
		return NULL;
	try_verbs(attempt);
	if (*attempt->failure.text || attempt->wrong_bytes)
		return NULL;
	/* Static checks report a provider that is missing, and ports that have no address. */
	if (attempt->path->addr[0] && (host->provider_found || *host->provider_folder))
		ret = trial_provider(attempt->path, &attempt->stage);
	if (ret)
		attempt->failure = text_format("%s", fi_strerror(-ret));
	else
		attempt->stage = TRIAL_DONE;
	return NULL;
}

static void report_verbs(const struct attempt *attempt, const char *failure,
			 struct findings *findings)
{
	const struct path *path = attempt->path;
	const struct snapshot *snap = attempt->snap;
	struct firewall firewall;

	if (attempt->out_of_memory && snap->host.memlock != UNLIMITED) {
		add_finding_as(
			findings, EFFECT_FAILS, FINDING_MEMLOCK,
			fix_memlock(driver_of(path->port[0])->offloaded ? UNLIMITED : 64 << 20),
			"Locked memory is limited to %" PRId64
			" KiB, too little for even a small connection: %s.",
			snap->host.memlock / 1024, failure);
		return;
	}
	observe_firewall(&firewall);
	explain_no_answer(snap, path, probe_path(snap, path), &firewall, failure, findings);
	free(firewall.chains.items);
}

static void report(const struct attempt *attempt, struct findings *findings)
{
	const struct port *const *port = attempt->path->port;
	struct text failure = *attempt->failure.text
				      ? attempt->failure
				      : text_format("no answer in %d s", attempt->limit_ms / 1000);

	if (attempt->stage == TRIAL_DONE && !attempt->judges_link)
		return;
	if (check_survey(attempt->snap, attempt->path, &attempt->survey, findings) >=
		    EFFECT_FAILS ||
	    attempt->stage == TRIAL_DONE)
		return;
	if (attempt->wrong_bytes)
		report_damage(attempt->path,
			      text_format("%" PRIu64 " wrong bytes", attempt->wrong_bytes).text,
			      findings);
	else if (attempt->stage == TRIAL_VERBS)
		report_verbs(attempt, failure.text, findings);
	else if (attempt->stage == TRIAL_LIBFABRIC_START)
		add_finding(findings, FINDING_UNREADABLE_HOST, NULL,
			    "Plain verbs works, but libfabric did not start in time.");
	else if (attempt->stage != TRIAL_FINDING_DEVICE ||
		 !suspect_variables(&attempt->snap->environment, port[0]->device, false, findings))
		add_finding(findings, FINDING_NO_ANSWER, NULL,
			    "Plain verbs works between %s and %s, but a connection through the "
			    "provider did not: %s. With FI_LOG_LEVEL=warn, a libfabric program "
			    "prints the library's reasons.",
			    port[0]->name, port[1]->name, failure.text);
}

/* In the child alone, since fixes are compared with the settings that the user gave. */
static void choose_provider(void *attempts)
{
	/* The ports are chosen already. Empty and not unset, so that libfabric.conf yields too. */
	static const char *const overruled[] = {
		"FI_OFI_LOOPNIC_PORTS",	    "FI_OFI_LOOPNIC_SIDE", "FI_OFI_LOOPNIC_FAMILY",
		"FI_OFI_LOOPNIC_SAME_PORT", "FI_VERBS_IFACE",	   "FI_VERBS_DEVICE_NAME"
	};

	provider_make_findable(&((struct attempt *)attempts)->snap->host);
	put_setting("FI_PROVIDER", PROVIDER_NAME);
	/* The cache patches glibc's munmap() in place, and kills a thread that is inside it. */
	put_setting("FI_MR_CACHE_MAX_COUNT", "0");
	for (size_t i = 0; i < ARRAY_SIZE(overruled); i++)
		put_setting(overruled[i], "");
}

void trial_connect(const struct snapshot *snap, const struct paths *paths, int limit_ms,
		   bool judges_link, struct findings *findings)
{
	size_t count = paths->list.count;
	struct attempt *attempts;

	if (!count)
		return;
	attempts = child_share(count * sizeof(*attempts));
	for (size_t i = 0; i < count; i++)
		attempts[i] =
			(struct attempt){ snap, &paths->list.items[i], limit_ms, judges_link };

	if (child_run_threads(choose_provider, try_path, attempts, count, sizeof(*attempts),
			      limit_ms)) {
		for (size_t i = 0; i < count; i++)
			report(&attempts[i], findings);
	} else {
		add_finding(findings, FINDING_UNREADABLE_HOST, NULL,
			    "The process for a trial connection did not start, or died.");
	}
	child_unshare(attempts, count * sizeof(*attempts));
}
