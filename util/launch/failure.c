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
	const struct snapshot *snap;
	struct recheck recheck;
	struct findings *findings;
	struct path paths[MOST_PATHS]; /* that have been checked */
	size_t path_count;
};

/* A failed call, with texts that end. */
struct call {
	struct call_failure failure;
	char name[sizeof(((struct call_failure *)0)->call)];
	struct process process;
	const struct port *port; /* NULL if it had no device yet */
	struct ip_endpoint local, remote;
};

static struct call read_call(const struct snapshot *snap, const struct record *record)
{
	struct call call = { record->failure, .process.pid = record->pid,
			     .local = ip_endpoint_of(&record->local),
			     .remote = ip_endpoint_of(&record->remote) };
	char device[NAME_SIZE];

	text_set(device, record->device);
	text_set(call.name, record->failure.call);
	text_copy(call.process.name, sizeof(record->failure.program), record->failure.program);
	call.port = port_numbered(snap, device, record->port);
	return call;
}

static struct process find_cm_holder(const struct snapshot *snap, int port)
{
	struct process holder = { 0 };
	struct resources resources;

	observe_resources(snap, &resources);
	list_foreach(id, resources.cm_ids)
		if (id->source.port == port && id->pid > 0)
			holder = process_of(id->pid);
	resources_free(&resources);
	return holder;
}

/* The holder may be another test that is running well, so there is no fix that ends it. */
static bool report_port_in_use(const struct inquiry *inquiry, const struct call *call)
{
	int protocol = call->failure.protocol, port = call->local.port, error = call->failure.error;
	const char *kind = protocol == IPPROTO_UDP ? "UDP" : "TCP";
	struct process holder = { 0 };

	/* The second is what rdma_cm says if the any-address is in the way. */
	if ((error != EADDRINUSE && error != EADDRNOTAVAIL) || !port)
		return false;
	/* On siw, rdma_cm and TCP have their ports in common. */
	if (protocol != IPPROTO_UDP)
		holder = find_cm_holder(inquiry->snap, port);
	if (!holder.pid)
		find_port_holder(protocol == IPPROTO_UDP ? "udp" : "tcp", port, &holder);
	if (!holder.pid && error != EADDRINUSE)
		return false;
	return add_finding(
		inquiry->findings, FINDING_PORT_IN_USE, NULL,
		"%s (pid %d) could not have %s port %d%s. Give it another port number.",
		call->process.name, call->process.pid, protocol ? kind : "rdma_cm", port,
		holder.pid
			? text_format(", which %s (pid %d) holds", holder.name, holder.pid).text
			: ". Its holder is another user's, or the command's own, or closed it less "
			  "than a minute ago");
}

static struct text endpoint_text(const char *word, const struct ip_endpoint *end)
{
	struct text text = text_format("%s %s", word, ip_text(&end->ip).text);

	if (end->port)
		text_join(&text, " port ", text_format("%d", end->port).text);
	return text;
}

static struct text describe(const struct snapshot *snap, const struct call *call)
{
	struct text text = text_format("%s failed in %s (pid %d)", call->name, call->process.name,
				       call->process.pid);

	if (call->port)
		text_join(&text, ", on ", port_text(snap, call->port).text);
	if (call->failure.has_vector && call->remote.ip.family)
		text_join(&text, ", with GID index ",
			  text_format("%d", call->failure.gid_index).text);
	if (call->local.ip.family && (call->local.port || !ip_is_any(&call->local.ip)))
		text_join(&text, ", ", endpoint_text("from", &call->local).text);
	if (call->remote.ip.family)
		text_join(&text, ", ", endpoint_text("to", &call->remote).text);
	text_join(&text, ": ", strerror(call->failure.error));
	if (call->failure.rejection)
		text_join(&text, ", for the CM's reason ",
			  text_format("%d", call->failure.rejection).text);
	return text;
}

/* A limit that the command has set for itself cannot be raised from outside. */
static bool is_inherited(int resource, int64_t value)
{
	struct rlimit own;

	return !getrlimit(resource, &own) && own.rlim_cur == (rlim_t)value;
}

/* The error's one plain cause, if it has one. */
static struct text explain(const struct snapshot *snap, const struct call *call, struct fix **fix)
{
	const struct call_failure *failure = &call->failure;
	bool locks_memory =
		strstr(call->name, "reg_mr") || (call->port && driver_of(call->port)->offloaded);

	if (failure->limit != UNLIMITED && failure->error == EMFILE) {
		if (is_inherited(RLIMIT_NOFILE, failure->limit))
			*fix = fix_sudo("prlimit --pid $$ --nofile=%s",
					text_format("%" PRId64, 16 * failure->limit).text);
		return text_format(" It may have only %" PRId64 " files open (ulimit -n).",
				   failure->limit);
	}
	if (failure->limit != UNLIMITED && locks_memory) {
		if (is_inherited(RLIMIT_MEMLOCK, failure->limit))
			*fix = fix_memlock(UNLIMITED);
		return text_format(" Its locked memory is limited to %" PRId64 " KiB (ulimit -l).",
				   failure->limit / 1024);
	}
	if (failure->rejection == INVALID_SERVICE_ID)
		return text_format(" Nothing listens there.");
	if (!failure->has_vector || !call->port || call->port->transport != TRANSPORT_ROCE)
		return (struct text){ "" };
	if (!call->remote.ip.family)
		return text_format(" It gives no GID, which RoCE needs.");
	if (!gid_at(snap, call->port, failure->gid_index))
		return text_format(" The port has no GID with that index.");
	return (struct text){ "" };
}

/* Returns false unless the addresses are those of two ports, in one family. @port may be NULL. */
static bool find_path(const struct snapshot *snap, const struct port *port,
		      const struct ip_addr *local, const struct ip_addr *remote, struct path *path)
{
	const struct ip_addr *ip[2] = { remote, local };

	for (int end = 0; end < 2; end++) {
		path->addr[end] = find_addr(snap, ip[end], end && port ? port->link : 0);
		path->port[end] =
			path->addr[end] ? port_of_link(snap, path->addr[end]->link) : NULL;
	}
	return path->port[0] && path->port[1] && path->port[0] != path->port[1] &&
	       ip_family(local) == ip_family(remote);
}

static bool is_new_path(struct inquiry *inquiry, const struct path *path)
{
	for (const struct path *known = inquiry->paths;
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

static void check_failed_path(struct inquiry *inquiry, const struct path *path,
			      enum outcome outcome)
{
	const struct snapshot *snap = inquiry->snap;
	enum probe_result probes;

	if (!is_new_path(inquiry, path) ||
	    recheck_path(&inquiry->recheck, path, outcome != HAS_WORKED, inquiry->findings) >=
		    EFFECT_FAILS ||
	    outcome == HAS_WORKED)
		return;
	/* Programs also fail for reasons of their own, so the link is named only on evidence. */
	if (outcome == HAS_FAILED && ports_are_routed(snap, path->port[0], path->port[1]))
		return;
	probes = probe_path(snap, path);
	if (outcome == WAS_UNANSWERED || probes != PROBES_ARRIVED)
		explain_no_answer(snap, path, probes, &inquiry->recheck.firewall,
				  outcome == WAS_UNANSWERED ? "no answer" : "nothing arrived",
				  inquiry->findings);
}

/* Returns whether its addresses are at fault. */
static bool report_call(struct inquiry *inquiry, const struct call *call)
{
	const struct snapshot *snap = inquiry->snap;
	int error = call->failure.error;
	struct fix *fix = NULL;
	struct text cause;
	struct path path;

	if (report_port_in_use(inquiry, call))
		return false;
	cause = explain(snap, call, &fix);
	add_finding(inquiry->findings, FINDING_CALL_FAILED, fix, "%s.%s", describe(snap, call).text,
		    cause.text);
	if (call->port && check_device(snap, call->port, inquiry->findings))
		return false;
	if (!find_path(snap, call->port, &call->local.ip, &call->remote.ip, &path))
		return call->failure.limit == UNLIMITED &&
		       (call->failure.has_vector || call->remote.ip.family);
	check_failed_path(inquiry, &path,
			  error == ETIMEDOUT || error == EHOSTUNREACH ? WAS_UNANSWERED
								      : HAS_FAILED);
	return check_path(snap, &path, NULL) >= EFFECT_FAILS;
}

static void check_connection(struct inquiry *inquiry, const struct connection *connection)
{
	const struct snapshot *snap = inquiry->snap;
	const struct port *from = end_port(snap, &connection->from);
	struct path path;

	if (connection_locality(snap, connection) != LOCALITY_ACROSS)
		return;
	if (!find_path(snap, from, &connection->from.address, &connection->to.address, &path))
		path = (struct path){ { end_port(snap, &connection->to), from } };
	check_failed_path(inquiry, &path,
			  connection->payload == PAYLOAD_ARRIVED ? HAS_WORKED : HAS_FAILED);
}

bool failure_explain(const struct job *job, const struct loop *loop, struct findings *findings)
{
	const struct collector *collector = job->collector;
	const struct snapshot *snap = collector->ledger.snap;
	struct inquiry inquiry = { snap, .findings = findings };
	struct call request = read_call(snap, &collector->last_request);
	bool is_misaddressed = false;
	struct path path;

	if (!collector->failure_count && !collector->has_used_rdma &&
	    !collector->ledger.connections.count)
		return false;
	inquiry.recheck = recheck_begin(snap);
	for (size_t i = 0; i < collector->failure_count; i++) {
		struct call call = read_call(snap, &collector->failures[i]);

		/* A program that needed the socket would have ended. */
		if (!call.failure.protocol || !job->timed_out)
			is_misaddressed |= report_call(&inquiry, &call);
	}
	if (collector->tracker.calling && job->timed_out &&
	    find_path(snap, request.port, &request.local.ip, &request.remote.ip, &path))
		check_failed_path(&inquiry, &path, WAS_UNANSWERED);
	list_foreach(connection, collector->ledger.connections)
		check_connection(&inquiry, connection);
	if (loop && !inquiry.path_count)
		check_failed_path(&inquiry,
				  &(struct path){ { loop->end[0].port, loop->end[1].port } },
				  HAS_WORKED);
	recheck_end(&inquiry.recheck);
	return is_misaddressed;
}
