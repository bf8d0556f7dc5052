/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Why the command has failed: the calls that the recorder saw fail, and the paths that it used. */
#include "launch/launch.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/resource.h>

#include "decide/checks.h"
#include "host/probe.h"
#include "observe/observe.h"

/* InfiniBand's CM gives this reason if nothing listens. */
#define INVALID_SERVICE_ID 8
/* Each can take a round of probes. */
#define MOST_PATHS 8

struct inquiry {
	const struct rig *rig;
	struct recheck recheck;
	struct rig_findings *findings;
	struct rig_path paths[MOST_PATHS]; /* that have been checked */
	size_t path_count;
};

/* A failed call, with texts that end. */
struct call {
	struct rig_call_failure failure;
	char name[sizeof(((struct rig_call_failure *)0)->call)];
	struct rig_process process;
	const struct rig_port *port; /* NULL if it had no device yet */
	struct rig_endpoint local, remote;
};

static struct call read_call(const struct rig *rig, const struct rig_note *note)
{
	struct call call = { note->failure, .process.pid = note->pid,
			     .local = rig_endpoint_of(&note->local),
			     .remote = rig_endpoint_of(&note->remote) };
	char device[RIG_NAME_SIZE];

	rig_set(device, note->device);
	rig_set(call.name, note->failure.call);
	rig_copy(call.process.name, sizeof(note->failure.program), note->failure.program);
	call.port = rig_port_numbered(rig, device, note->port);
	return call;
}

static struct rig_process find_cm_holder(const struct rig *rig, int port)
{
	struct rig_process holder = { 0 };
	struct rig_resources resources;

	rig_observe_resources(rig, &resources);
	rig_foreach(id, resources.cm_ids)
		if (id->source.port == port && id->pid > 0)
			holder = rig_process_of(id->pid);
	rig_resources_free(&resources);
	return holder;
}

/* The holder may be another test that is running well, so there is no fix that ends it. */
static bool report_port_in_use(const struct inquiry *inquiry, const struct call *call)
{
	int protocol = call->failure.protocol, port = call->local.port, error = call->failure.error;
	const char *kind = protocol == IPPROTO_UDP ? "UDP" : "TCP";
	struct rig_process holder = { 0 };

	/* The second is what rdma_cm says if the any-address is in the way. */
	if ((error != EADDRINUSE && error != EADDRNOTAVAIL) || !port)
		return false;
	/* On siw, rdma_cm and TCP have their ports in common. */
	if (protocol != IPPROTO_UDP)
		holder = find_cm_holder(inquiry->rig, port);
	if (!holder.pid)
		rig_find_port_holder(protocol == IPPROTO_UDP ? "udp" : "tcp", port, &holder);
	if (!holder.pid && error != EADDRINUSE)
		return false;
	return rig_report(
		inquiry->findings, RIG_PORT_IN_USE, NULL,
		"%s (pid %d) could not have %s port %d%s. Give it another port number.",
		call->process.name, call->process.pid, protocol ? kind : "rdma_cm", port,
		holder.pid
			? rig_format(", which %s (pid %d) holds", holder.name, holder.pid).text
			: ". Its holder is another user's, or the command's own, or closed it less "
			  "than a minute ago");
}

static struct rig_text endpoint_text(const char *word, const struct rig_endpoint *end)
{
	struct rig_text text = rig_format("%s %s", word, rig_ip_text(&end->ip).text);

	if (end->port)
		rig_join(&text, " port ", rig_format("%d", end->port).text);
	return text;
}

static struct rig_text describe(const struct rig *rig, const struct call *call)
{
	struct rig_text text = rig_format("%s failed in %s (pid %d)", call->name,
					  call->process.name, call->process.pid);

	if (call->port)
		rig_join(&text, ", on ", rig_port_text(rig, call->port).text);
	if (call->failure.has_vector && call->remote.ip.family)
		rig_join(&text, ", with GID index ",
			 rig_format("%d", call->failure.gid_index).text);
	if (call->local.ip.family && (call->local.port || !rig_ip_is_any(&call->local.ip)))
		rig_join(&text, ", ", endpoint_text("from", &call->local).text);
	if (call->remote.ip.family)
		rig_join(&text, ", ", endpoint_text("to", &call->remote).text);
	rig_join(&text, ": ", strerror(call->failure.error));
	if (call->failure.rejection)
		rig_join(&text, ", for the CM's reason ",
			 rig_format("%d", call->failure.rejection).text);
	return text;
}

/* A limit that the command has set for itself cannot be raised from outside. */
static bool is_inherited(int resource, int64_t value)
{
	struct rlimit own;

	return !getrlimit(resource, &own) && own.rlim_cur == (rlim_t)value;
}

/* The error's one plain cause, if it has one. */
static struct rig_text explain(const struct rig *rig, const struct call *call, struct rig_fix **fix)
{
	const struct rig_call_failure *failure = &call->failure;
	bool locks_memory = strstr(call->name, "reg_mr") ||
			    (call->port && rig_driver_of(call->port)->offloaded);

	if (failure->limit != RIG_UNLIMITED && failure->error == EMFILE) {
		if (is_inherited(RLIMIT_NOFILE, failure->limit))
			*fix = rig_fix_sudo("prlimit --pid $$ --nofile=%s",
					    rig_format("%" PRId64, 16 * failure->limit).text);
		return rig_format(" It may have only %" PRId64 " files open (ulimit -n).",
				  failure->limit);
	}
	if (failure->limit != RIG_UNLIMITED && locks_memory) {
		if (is_inherited(RLIMIT_MEMLOCK, failure->limit))
			*fix = rig_fix_memlock(RIG_UNLIMITED);
		return rig_format(" Its locked memory is limited to %" PRId64 " KiB (ulimit -l).",
				  failure->limit / 1024);
	}
	if (failure->rejection == INVALID_SERVICE_ID)
		return rig_format(" Nothing listens there.");
	if (!failure->has_vector || !call->port || call->port->transport != RIG_ROCE)
		return (struct rig_text){ "" };
	if (!call->remote.ip.family)
		return rig_format(" It gives no GID, which RoCE needs.");
	if (!rig_gid_at(rig, call->port, failure->gid_index))
		return rig_format(" The port has no GID with that index.");
	return (struct rig_text){ "" };
}

/* Returns false unless the addresses are those of two ports, in one family. @port may be NULL. */
static bool find_path(const struct rig *rig, const struct rig_port *port,
		      const struct rig_ip *local, const struct rig_ip *remote,
		      struct rig_path *path)
{
	const struct rig_ip *ip[2] = { remote, local };

	for (int end = 0; end < 2; end++) {
		path->addr[end] = rig_find_addr(rig, ip[end], end && port ? port->link : 0);
		path->port[end] =
			path->addr[end] ? rig_port_of_link(rig, path->addr[end]->link) : NULL;
	}
	return path->port[0] && path->port[1] && path->port[0] != path->port[1] &&
	       rig_ip_family(local) == rig_ip_family(remote);
}

static bool is_new_path(struct inquiry *inquiry, const struct rig_path *path)
{
	for (const struct rig_path *known = inquiry->paths;
	     known < inquiry->paths + inquiry->path_count; known++)
		for (int turn = 0; turn < 2; turn++)
			if (known->port[turn] == path->port[0] &&
			    known->port[!turn] == path->port[1] &&
			    known->addr[turn] == path->addr[0] &&
			    known->addr[!turn] == path->addr[1])
				return false;
	if (inquiry->path_count == MOST_PATHS)
		return false;
	inquiry->paths[inquiry->path_count++] = *path;
	return true;
}

enum outcome { HAS_WORKED, HAS_FAILED, WAS_UNANSWERED };

static void check_path(struct inquiry *inquiry, const struct rig_path *path, enum outcome outcome)
{
	const struct rig *rig = inquiry->rig;
	enum rig_probe_result probes;

	if (!is_new_path(inquiry, path) ||
	    recheck_path(&inquiry->recheck, path, outcome != HAS_WORKED, inquiry->findings) >=
		    RIG_FAILS ||
	    outcome == HAS_WORKED)
		return;
	/* Programs also fail for reasons of their own, so the link is named only on evidence. */
	if (outcome == HAS_FAILED && rig_ports_are_routed(rig, path->port[0], path->port[1]))
		return;
	probes = probe_path(rig, path);
	if (outcome == WAS_UNANSWERED || probes != RIG_PROBES_ARRIVED)
		rig_explain_no_answer(rig, path, probes, &inquiry->recheck.firewall,
				      outcome == WAS_UNANSWERED ? "no answer" : "nothing arrived",
				      inquiry->findings);
}

/* Returns whether its addresses are at fault. */
static bool report_call(struct inquiry *inquiry, const struct call *call)
{
	const struct rig *rig = inquiry->rig;
	int error = call->failure.error;
	struct rig_fix *fix = NULL;
	struct rig_text cause;
	struct rig_path path;

	if (report_port_in_use(inquiry, call))
		return false;
	cause = explain(rig, call, &fix);
	rig_report(inquiry->findings, RIG_CALL_FAILED, fix, "%s.%s", describe(rig, call).text,
		   cause.text);
	if (call->port && rig_check_device(rig, call->port, inquiry->findings))
		return false;
	if (!find_path(rig, call->port, &call->local.ip, &call->remote.ip, &path))
		return call->failure.limit == RIG_UNLIMITED &&
		       (call->failure.has_vector || call->remote.ip.family);
	check_path(inquiry, &path,
		   error == ETIMEDOUT || error == EHOSTUNREACH ? WAS_UNANSWERED : HAS_FAILED);
	return rig_check_path(rig, &path, NULL) >= RIG_FAILS;
}

static void check_connection(struct inquiry *inquiry, const struct rig_connection *connection)
{
	const struct rig *rig = inquiry->rig;
	const struct rig_port *from = rig_end_port(rig, &connection->from);
	struct rig_path path;

	if (rig_connection_course(rig, connection) != RIG_COURSE_ACROSS)
		return;
	if (!find_path(rig, from, &connection->from.address, &connection->to.address, &path))
		path = (struct rig_path){ { rig_end_port(rig, &connection->to), from } };
	check_path(inquiry, &path,
		   connection->payload == RIG_PAYLOAD_ARRIVED ? HAS_WORKED : HAS_FAILED);
}

bool failure_explain(const struct job *job, const struct rig_loop *loop,
		     struct rig_findings *findings)
{
	const struct collector *collector = job->collector;
	const struct rig *rig = collector->ledger.rig;
	struct inquiry inquiry = { rig, .findings = findings };
	struct call request = read_call(rig, &collector->last_request);
	bool is_misaddressed = false;
	struct rig_path path;

	if (!collector->failure_count && !collector->has_used_rdma &&
	    !collector->ledger.connections.count)
		return false;
	inquiry.recheck = recheck_begin(rig);
	for (size_t i = 0; i < collector->failure_count; i++) {
		struct call call = read_call(rig, &collector->failures[i]);

		/* A program that needed the socket would have ended. */
		if (!call.failure.protocol || !job->timed_out)
			is_misaddressed |= report_call(&inquiry, &call);
	}
	if (collector->tracker.calling && job->timed_out &&
	    find_path(rig, request.port, &request.local.ip, &request.remote.ip, &path))
		check_path(&inquiry, &path, WAS_UNANSWERED);
	rig_foreach(connection, collector->ledger.connections)
		check_connection(&inquiry, connection);
	if (loop && !inquiry.path_count)
		check_path(&inquiry, &(struct rig_path){ { loop->end[0].port, loop->end[1].port } },
			   HAS_WORKED);
	recheck_end(&inquiry.recheck);
	return is_misaddressed;
}
