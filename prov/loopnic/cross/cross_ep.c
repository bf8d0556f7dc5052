/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* SAME_PORT=cross: opening, binding and closing an endpoint together with its twin. */
#include <stdlib.h>
#include <string.h>

#include "cross.h"
#include "observe/observe.h"

/* How often the kernel may pick a port number that turns out to be taken on the other side. */
#define MAX_PICKS 8
/* How long a peer gets to read the last message, and to answer it with credits. */
#define LINGER_MS 50

/*
 * Two peers on one port have a connection for each direction, where plain rxm has one for both.
 * A program that sends on one endpoint and then on the next has not yet accepted the connection
 * to the first, so the other endpoints of the domain need progress too.
 */
void loopnic_cross_progress(const struct loopnic_cross_ep *ep)
{
	struct loopnic_cross_domain *domain = ep->domain;
	const struct loopnic_cross_ep *other;

	fi_cntr_read(ep->progress);
	if (!domain->shares_progress || domain->ep_count < 2 ||
	    pthread_mutex_trylock(&domain->lock))
		return;
	LIST_FOREACH(other, &domain->eps, in_domain) {
		if (other != ep)
			fi_cntr_read(other->progress);
	}
	pthread_mutex_unlock(&domain->lock);
}

static void set_enabled(struct loopnic_cross_ep *ep, bool is_enabled)
{
	struct loopnic_cross_domain *domain = ep->domain;

	pthread_mutex_lock(&domain->lock);
	if (is_enabled)
		LIST_INSERT_HEAD(&domain->eps, ep, in_domain);
	else
		LIST_REMOVE(ep, in_domain);
	domain->ep_count += is_enabled ? 1 : -1;
	ep->is_enabled = is_enabled;
	pthread_mutex_unlock(&domain->lock);
}

/*
 * rxm's close frees a connection before it handles the messages that are left on it, and crashes
 * on one. It offers no way to stop them from arriving first. A twin that has sent gets flow-control
 * messages that the program cannot wait for, so they get time to arrive.
 */
static void read_last_messages(const struct loopnic_cross_ep *ep)
{
	int64_t until = clock_now_ms() + (ep->twin_has_sent ? LINGER_MS : 0);

	fi_cntr_read(ep->progress);
	while (clock_now_ms() < until) {
		clock_sleep_ms(1);
		fi_cntr_read(ep->progress);
	}
}

static int cross_ep_close(struct fid *fid)
{
	struct loopnic_cross_ep *ep = loopnic_cross_of(fid);
	int ret;

	if (ep->is_enabled) {
		set_enabled(ep, false);
		read_last_messages(ep);
	}
	ret = ep->twin ? fi_close(&ep->twin->fid) : 0;
	if (ret)
		return ret;
	ep->twin = NULL;
	ret = ep->layer.close(fid);
	if (ret)
		return ret;
	ret = fi_close(&ep->progress->fid);
	free(ep);
	return ret;
}

/*
 * rxm's queues and counters are plain software, and take endpoints of any of its domains. So one
 * read drives both endpoints, one wait object covers both, and nothing has to be merged.
 */
static int cross_ep_bind(struct fid *fid, struct fid *other, uint64_t flags)
{
	struct loopnic_cross_ep *ep = loopnic_cross_of(fid);
	struct loopnic_cross_av *av = NULL;
	int ret;

	if (!other)
		return -FI_EINVAL;
	if (other->fclass == FI_CLASS_SRX_CTX) {
		loopnic_cross_refuse("a shared receive context");
		return -FI_EINVAL;
	}
	if (other->fclass == FI_CLASS_AV) {
		av = other->ops->close == loopnic_av_close ? loopnic_cross_of(other) : NULL;
		if (!av)
			return -FI_EINVAL;
	}
	ret = ep->layer.bind(fid, other, flags);
	if (!ret)
		ret = fi_ep_bind(ep->twin, av ? &av->twin->fid : other, flags);
	if (ret)
		return ret;

	if (av)
		ep->av = av;
	if (other->fclass == FI_CLASS_CNTR)
		ep->counted |= flags;
	return 0;
}

/*
 * The program's queues cannot be read for progress: another endpoint may be bound to them and not
 * yet enabled, and rxm crashes on that. So the pair gets a counter of its own. It counts an event
 * only because rxm otherwise leaks a list entry, and leaves that event to a program that wants it.
 */
static int bind_progress(struct loopnic_cross_ep *ep, struct fid *fid)
{
	return cross_ep_bind(fid, &ep->progress->fid, FI_REMOTE_READ & ~ep->counted);
}

/*
 * A twin that listened would take messages that were sent to its address by mistake, and lose them.
 * In fi_setname, verbs replaces the listener by an id that only holds the address.
 */
static int enable_twin(struct loopnic_cross_ep *ep)
{
	union ip_sockaddr name;
	size_t length = sizeof(name);
	int ret = fi_enable(ep->twin);

	if (!ret)
		ret = fi_getname(&ep->twin->fid, &name, &length);
	if (!ret)
		ret = fi_setname(&ep->twin->fid, &name, length);
	ep->twin_is_enabled = !ret;
	return ret;
}

static int cross_ep_control(struct fid *fid, int command, void *argument)
{
	struct loopnic_cross_ep *ep = loopnic_cross_of(fid);
	int ret;

	if (command != FI_ENABLE || ep->is_enabled)
		return ep->layer.control(fid, command, argument);

	ret = bind_progress(ep, fid);
	if (!ret && !ep->twin_is_enabled)
		ret = enable_twin(ep);
	if (!ret)
		ret = ep->layer.control(fid, command, argument);
	if (!ret)
		set_enabled(ep, true);
	return ret;
}

static int cross_ep_setopt(fid_t fid, int level, int name, const void *value, size_t length)
{
	const struct loopnic_cross_ep *ep = loopnic_cross_of(fid);
	int ret = ep->twin->ops->setopt(fid, level, name, value, length);

	return ret ? ret : fi_setopt(&ep->twin->fid, level, name, value, length);
}

/* fi_setname would stop the owner from listening; see enable_twin(). */
static int no_setname(fid_t fid, void *address, size_t length)
{
	loopnic_cross_refuse("fi_setname");
	return -FI_ENOSYS;
}

static void attach(struct loopnic_cross_ep *ep, struct fid_ep *fid)
{
	((struct loopnic_guard *)loopnic_guard_of(&fid->fid))->cross = ep;
	ep->layer = *fid->fid.ops;
	fid->fid.ops->close = cross_ep_close;
	fid->fid.ops->bind = cross_ep_bind;
	fid->fid.ops->control = cross_ep_control;
	fid->cm->setname = no_setname;
	fid->ops = loopnic_copy_table(ep->options, fid->ops);
	fid->ops->setopt = cross_ep_setopt;

	loopnic_cross_attach_sends(ep, fid);
	loopnic_cross_attach_rma(ep, fid);
	if (fid->atomic)
		loopnic_cross_attach_atomics(ep, fid);
}

/* rxm 1.17 crashes on closing an endpoint that has no address vector. */
static void discard(struct fid_domain *domain, struct fid_ep *ep)
{
	const struct loopnic_cross_domain *cross = loopnic_cross_of(&domain->fid);
	struct fi_av_attr attr = { .type = cross->av_type, .count = 1 };
	struct fid_av *av;

	if (loopnic_av_open(domain, &attr, &av, NULL))
		return;
	if (!fi_ep_bind(ep, &av->fid, 0))
		fi_close(&ep->fid);
	fi_close(&av->fid);
}

/* One device can have both ports of a loop, but a domain knows the near peers of one port only. */
static int refuse_other_port(const struct loopnic_cross_domain *domain, const char *port)
{
	loopnic_say(
		FINDING_SIDE_CONFLICT, loopnic_fix_without_twins(),
		"This endpoint is on %s, and its domain was opened on %s. With " LOOPNIC_CROSS_MODE
		", each side needs a domain of its own.",
		port, domain->own.port[END_OWN]);
	return LOOPNIC_REFUSED;
}

static int open_twin(const struct loopnic_cross_domain *domain, const struct fi_info *info,
		     struct fid_ep *owner, struct loopnic_addr *name, struct fid_ep **twin)
{
	struct loopnic_placement placement;
	struct fi_info *twin_info;
	int ret = loopnic_get_name(&owner->fid, name);

	if (!ret)
		ret = loopnic_place_twin(&name->named.ip, name->named.scope, &placement);
	if (ret)
		return ret;
	if (strcmp(placement.port[END_PEER], domain->own.port[END_OWN]) != 0)
		return refuse_other_port(domain, placement.port[END_PEER]);

	twin_info = loopnic_twin_info(info, &placement, name->port);
	if (!twin_info)
		return -FI_ENOMEM;
	ret = fi_endpoint(domain->twin, twin_info, twin, NULL);
	loopnic_abi()->freeinfo(twin_info);
	/* verbs has nothing to offer on an address that it cannot bind. */
	return ret == -FI_ENODATA ? -FI_EADDRINUSE : ret;
}

static int open_both(struct fid_domain *fid, struct fi_info *info, struct fid_ep **out,
		     uint64_t flags, void *context, struct fid_ep **twin)
{
	const struct loopnic_cross_domain *domain = loopnic_cross_of(&fid->fid);
	struct loopnic_addr wanted, name;
	int ret, picks = 0;

	if (!loopnic_read_sockaddr(info->src_addr, info->src_addrlen, true, &wanted))
		return -FI_EINVAL;
	do {
		ret = loopnic_ep_open(fid, info, out, flags, context);
		if (ret)
			return ret;
		name = wanted;
		ret = open_twin(domain, info, *out, &name, twin);
		if (!ret)
			return 0;
		discard(fid, *out);
		*out = NULL;
	} while (ret == -FI_EADDRINUSE && !wanted.port && ++picks < MAX_PICKS);

	if (ret == -FI_EADDRINUSE)
		loopnic_say(FINDING_PORT_IN_USE, loopnic_fix_without_twins(),
			    "With " LOOPNIC_CROSS_MODE
			    ", the endpoint on %s needs port number %u on the "
			    "other side too, where it is taken. Give each endpoint a number of "
			    "its own.",
			    ip_text(&name.named.ip).text, ntohs(name.port));
	return ret;
}

int loopnic_cross_ep_open(struct fid_domain *fid, struct fi_info *info, struct fid_ep **out,
			  uint64_t flags, void *context)
{
	struct loopnic_cross_ep *ep;
	int ret;

	if (!loopnic_cross_serves(info))
		return -FI_EOPNOTSUPP;
	ep = calloc(1, sizeof(*ep));
	if (!ep)
		return -FI_ENOMEM;
	ret = fi_cntr_open(fid, &(struct fi_cntr_attr){ 0 }, &ep->progress, NULL);
	if (ret)
		goto free_ep;
	ret = open_both(fid, info, out, flags, context, &ep->twin);
	if (ret)
		goto close_counter;
	ep->domain = loopnic_cross_of(&fid->fid);
	attach(ep, *out);
	return 0;

close_counter:
	fi_close(&ep->progress->fid);
free_ep:
	free(ep);
	return ret;
}
