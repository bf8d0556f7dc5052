/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* RDM and DGRAM endpoints. The domain lists them, so an address vector can tell self from peer. */
#include <limits.h>
#include <stdlib.h>

#include "cross/cross.h"
#include "decide/checks.h"
#include "observe/observe.h"

void loopnic_rdm_refresh_name(struct loopnic_ep *ep, struct fid *fid)
{
	struct loopnic_ud_name raw;
	size_t length = sizeof(raw);
	struct loopnic_addr name;

	if (ep->domain->datagrams ? fi_getname(fid, &raw, &length) : loopnic_get_name(fid, &name))
		return;
	if (ep->domain->datagrams)
		name = loopnic_read_ud_name(&raw);
	pthread_mutex_lock(&ep->domain->lock);
	ep->name = name;
	pthread_mutex_unlock(&ep->domain->lock);
}

static int loopnic_rdm_close(struct fid *fid)
{
	struct loopnic_ep *ep = loopnic_guard_of(fid), **link = &ep->domain->endpoints;
	int ret = ep->guard.core->close(fid);

	if (ret)
		return ret;
	pthread_mutex_lock(&ep->domain->lock);
	while (*link != ep)
		link = &(*link)->next;
	*link = ep->next;
	pthread_mutex_unlock(&ep->domain->lock);
	free(ep);
	return 0;
}

static int loopnic_rdm_bind(struct fid *fid, struct fid *other, uint64_t flags)
{
	struct loopnic_ep *ep = loopnic_guard_of(fid);
	int ret = ep->guard.core->bind(fid, other, flags);

	if (!ret && other->fclass == FI_CLASS_AV) {
		pthread_mutex_lock(&ep->domain->lock);
		ep->av = container_of(other, struct fid_av, fid);
		pthread_mutex_unlock(&ep->domain->lock);
	}
	return ret;
}

static int loopnic_rdm_control(struct fid *fid, int command, void *argument)
{
	struct loopnic_ep *ep = loopnic_guard_of(fid);
	int ret;

	if (command != FI_ENABLE)
		return ep->guard.core->control(fid, command, argument);
	/* Here and not in fi_ep_bind, since rxm 1.17 crashes on closing an endpoint with no AV. */
	ret = ep->av ? loopnic_peers_recheck(loopnic_peers_of(ep->av), &ep->name.named) : 0;
	if (ret)
		return ret;
	ret = ep->guard.core->control(fid, command, argument);
	if (ret == -FI_EINVAL && ep->domain->rdm)
		ret = loopnic_enable_with_smaller_cq(fid, argument);
	if (ret)
		loopnic_explain_failure(ep->domain->device.text);
	else
		loopnic_rdm_refresh_name(ep, fid);
	return ret;
}

/* rxm registers its pools at the first transfer, and retries for ever if it cannot. */
bool loopnic_rdm_pools_fit(void)
{
	struct findings findings = { 0 };
	struct host host = { 0 };
	/* Memory that is paged on demand is not locked. */
	bool is_on_demand = is_true(get_setting("FI_VERBS_USE_ODP"));
	bool refused;

	observe_limits(&host);
	/* The twin has pools of the same size. */
	if (loopnic_is_crossing() && host.rxm_buffer_size < INT_MAX / 4)
		host.rxm_buffer_size += host.rxm_buffer_size + LOOPNIC_RXM_BUFFER_HEADER;
	refused = check_memlock(&host, is_on_demand ? EFFECT_WARNS : EFFECT_REFUSES, &findings) ==
		  EFFECT_REFUSES;
	say_findings(&findings);
	return !refused;
}

void loopnic_rdm_attach(struct loopnic_ep *ep, struct fid_ep *fid)
{
	fid->fid.ops->close = loopnic_rdm_close;
	fid->fid.ops->bind = loopnic_rdm_bind;
	fid->fid.ops->control = loopnic_rdm_control;
	loopnic_rdm_refresh_name(ep, &fid->fid);

	pthread_mutex_lock(&ep->domain->lock);
	ep->next = ep->domain->endpoints;
	ep->domain->endpoints = ep;
	pthread_mutex_unlock(&ep->domain->lock);
}

static bool may_use(const struct loopnic_ep *ep, const struct fid_av *av)
{
	return !ep->av || ep->av == av;
}

static bool is_same(const struct loopnic_addr *a, const struct loopnic_addr *b)
{
	return (a->port || a->qp) && a->port == b->port && a->qp == b->qp &&
	       ip_equal(&a->named.ip, &b->named.ip);
}

enum loopnic_peer_kind loopnic_peer_kind(struct loopnic_domain *domain, const struct fid_av *av,
					 const struct loopnic_addr *address)
{
	size_t users = 0;
	bool own;

	pthread_mutex_lock(&domain->lock);
	/* Some programs fill the address vector before they make the endpoint. */
	own = !domain->endpoints && is_same(&domain->source, address);
	for (const struct loopnic_ep *ep = domain->endpoints; ep; ep = ep->next) {
		if (may_use(ep, av)) {
			users++;
			own |= is_same(&ep->name, address);
		}
	}
	pthread_mutex_unlock(&domain->lock);

	if (!own)
		return LOOPNIC_PEER_OTHER;
	return users > 1 ? LOOPNIC_PEER_SIBLING : LOOPNIC_PEER_SELF;
}

bool loopnic_av_source(struct loopnic_domain *domain, const struct fid_av *av, size_t index,
		       struct named_addr *source)
{
	size_t users = 0;

	/* With no endpoint bound yet, any unbound one is taken. fi_enable checks again. */
	*source = domain->source.named;
	pthread_mutex_lock(&domain->lock);
	for (const struct loopnic_ep *ep = domain->endpoints; ep; ep = ep->next)
		if (ep->av ? ep->av == av && users++ == index : !users)
			*source = ep->name.named;
	pthread_mutex_unlock(&domain->lock);
	return users > index + 1;
}
