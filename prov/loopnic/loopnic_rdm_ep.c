/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* RDM endpoints. The domain lists them, so that an address vector can tell self from peer. */
#include <limits.h>
#include <stdlib.h>

#include "cross/cross.h"
#include "decide/checks.h"
#include "observe/observe.h"

struct loopnic_rdm_ep {
	struct loopnic_guard guard;
	LOOPNIC_TABLE(struct fi_ops_cm) table;
	struct fi_ops_cm *core;
	struct loopnic_domain *domain;

	/* Under the domain's lock. */
	struct loopnic_rdm_ep *next;
	struct fid_av *av;
	struct loopnic_addr name;
};

static const struct rig_named no_peer;

static void refresh_name(struct loopnic_rdm_ep *ep, struct fid *fid)
{
	union rig_sockaddr bound;
	size_t length = sizeof(bound);
	struct loopnic_addr name;

	if (ep->core->getname(fid, &bound, &length) ||
	    !loopnic_read_sockaddr(&bound, length, true, &name))
		return;
	pthread_mutex_lock(&ep->domain->lock);
	ep->name = name;
	pthread_mutex_unlock(&ep->domain->lock);
}

static int loopnic_rdm_close(struct fid *fid)
{
	struct loopnic_rdm_ep *ep = loopnic_guard_of(fid), **link = &ep->domain->endpoints;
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
	struct loopnic_rdm_ep *ep = loopnic_guard_of(fid);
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
	struct loopnic_rdm_ep *ep = loopnic_guard_of(fid);
	/* Here and not in fi_ep_bind, since rxm 1.17 crashes on closing an endpoint with no AV. */
	int ret = command == FI_ENABLE && ep->av ? loopnic_av_admit(ep->av, &ep->name.named) : 0;

	if (ret)
		return ret;
	ret = ep->guard.core->control(fid, command, argument);
	if (command == FI_ENABLE && ret)
		loopnic_explain_failure(ep->domain->device.text, true);
	else if (command == FI_ENABLE)
		refresh_name(ep, fid);
	return ret;
}

static int loopnic_rdm_setname(fid_t fid, void *address, size_t length)
{
	struct loopnic_rdm_ep *ep = loopnic_guard_of(fid);
	struct loopnic_placement placement;
	struct loopnic_addr own;
	union rig_sockaddr source;
	int ret;

	if (!address || !loopnic_read_sockaddr(address, length, true, &own))
		return -FI_EINVAL;
	ret = loopnic_check_peer(FI_EP_RDM, ep->domain->device.text,
				 own.named.ip.family ? &own.named : &ep->name.named, &no_peer,
				 &placement);
	if (ret)
		return ret;

	length = rig_ip_to_sockaddr(&placement.source, own.port, placement.link, &source);
	ret = ep->core->setname(fid, &source, length);
	if (!ret)
		refresh_name(ep, fid);
	return ret;
}

/* rxm registers its pools at the first transfer, and retries for ever if it cannot. */
static bool has_room_for_pools(void)
{
	struct rig_findings findings = { 0 };
	struct rig_host host = { 0 };
	/* Memory that is paged on demand is not locked. */
	bool is_on_demand = rig_is_true(rig_get_setting("FI_VERBS_USE_ODP"));
	bool refused;

	rig_observe_limits(&host);
	/* A twin's pools are as large again. */
	if (loopnic_is_crossing() && host.rxm_buffer_size < INT_MAX / 4)
		host.rxm_buffer_size += host.rxm_buffer_size + LOOPNIC_RXM_BUFFER_HEADER;
	refused = rig_check_memlock(&host, is_on_demand ? RIG_WARNS : RIG_REFUSES, &findings) ==
		  RIG_REFUSES;
	rig_say(&findings);
	return !refused;
}

int loopnic_rdm_ep_prepare(struct loopnic_domain *domain, struct loopnic_core_info *core,
			   struct loopnic_guard **guard)
{
	struct loopnic_rdm_ep *ep;
	struct loopnic_placement placement;
	struct loopnic_addr own;
	int ret;

	if (!loopnic_endpoint_source(domain, &core->info, &own))
		return -FI_EINVAL;
	ret = loopnic_check_peer(FI_EP_RDM, domain->device.text, &own.named, &no_peer, &placement);
	if (ret)
		return ret;
	if (!has_room_for_pools())
		return -FI_ENOMEM;
	loopnic_set_source(core, &placement, own.port);

	ep = calloc(1, sizeof(*ep));
	if (!ep)
		return -FI_ENOMEM;
	ep->domain = domain;
	ep->name.named = (struct rig_named){ .ip = placement.source, .scope = placement.link };
	*guard = &ep->guard;
	return 0;
}

void loopnic_rdm_ep_attach(struct loopnic_guard *guard, struct fid_ep *fid)
{
	struct loopnic_rdm_ep *ep = container_of(guard, struct loopnic_rdm_ep, guard);

	loopnic_attach(guard, &fid->fid);
	fid->fid.ops->close = loopnic_rdm_close;
	fid->fid.ops->bind = loopnic_rdm_bind;
	fid->fid.ops->control = loopnic_rdm_control;
	ep->core = fid->cm;
	fid->cm = loopnic_copy_table(ep->table, ep->core);
	fid->cm->setname = loopnic_rdm_setname;
	refresh_name(ep, &fid->fid);

	pthread_mutex_lock(&ep->domain->lock);
	ep->next = ep->domain->endpoints;
	ep->domain->endpoints = ep;
	pthread_mutex_unlock(&ep->domain->lock);
}

static bool may_use(const struct loopnic_rdm_ep *ep, const struct fid_av *av)
{
	return !ep->av || ep->av == av;
}

static bool is_same(const struct loopnic_addr *a, const struct loopnic_addr *b)
{
	return a->port && a->port == b->port && rig_ip_equal(&a->named.ip, &b->named.ip);
}

enum loopnic_owner loopnic_peer_owner(struct loopnic_domain *domain, const struct fid_av *av,
				      const struct loopnic_addr *address)
{
	size_t users = 0;
	bool own;

	pthread_mutex_lock(&domain->lock);
	/* Some programs fill the address vector before they make the endpoint. */
	own = !domain->endpoints && is_same(&domain->source, address);
	for (const struct loopnic_rdm_ep *ep = domain->endpoints; ep; ep = ep->next) {
		if (may_use(ep, av)) {
			users++;
			own |= is_same(&ep->name, address);
		}
	}
	pthread_mutex_unlock(&domain->lock);

	if (!own)
		return LOOPNIC_OWNER_OTHER;
	return users > 1 ? LOOPNIC_OWNER_SHARER : LOOPNIC_OWNER_SELF;
}

bool loopnic_av_source(struct loopnic_domain *domain, const struct fid_av *av, size_t index,
		       struct rig_named *source)
{
	size_t users = 0;

	/* Until an endpoint is bound, the likeliest one stands in; fi_enable checks again. */
	*source = domain->source.named;
	pthread_mutex_lock(&domain->lock);
	for (const struct loopnic_rdm_ep *ep = domain->endpoints; ep; ep = ep->next)
		if (ep->av ? ep->av == av && users++ == index : !users)
			*source = ep->name.named;
	pthread_mutex_unlock(&domain->lock);
	return users > index + 1;
}
