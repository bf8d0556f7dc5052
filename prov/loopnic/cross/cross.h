/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * SAME_PORT=cross. Each RDM domain, address vector and endpoint that the application opens (the
 * owner) gets a twin: a hidden second object of the same kind, on the loop's other port. A twin
 * endpoint has its owner's port number, so its address follows from the owner's name. It only
 * sends, and only to near peers, which are those on the owner's port.
 *
 * Every message arrives at an owner, so rxm's matching, peek, cancel and remote keys work as they
 * are. The owner's address vector holds each peer under the address that the peer sends from. For
 * a near peer, that is its twin's. Twins are bound to the application's own queues and counters.
 */
#ifndef LOOPNIC_CROSS_H
#define LOOPNIC_CROSS_H

#include <rdma/fi_atomic.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>
#include <sys/queue.h>

#include "../loopnic.h"

/*
 * Collectives and a peer provider's receives bypass the calls that the layer overrides. A twin
 * gets no memory descriptors, so it cannot recognise device memory.
 */
#define LOOPNIC_CROSS_LACKS (FI_COLLECTIVE | FI_PEER | FI_HMEM)

/* The mode's name in messages, since most who meet it have not set it. */
#define LOOPNIC_CROSS_MODE "SAME_PORT=cross (the default for more than two ranks)"

/* cross_info.c */
/* Whether the settings or the number of ranks ask for this mode. */
bool loopnic_is_crossing(void);
/* The command that ends this mode. */
struct fix *loopnic_fix_without_twins(void);
/* Says that the mode lacks @feature. */
void loopnic_cross_refuse(const char *feature);
/* The placement of the twin of an endpoint at @owner. Returns 0, or an error having said why. */
int loopnic_place_twin(const struct ip_addr *owner, int link, struct loopnic_placement *twin);
/* A copy of @info for a twin, with @port (network order) in its source; or NULL. */
struct fi_info *loopnic_twin_info(const struct fi_info *info, const struct loopnic_placement *twin,
				  in_port_t port);
/* Whether the mode has all that @info, which may be NULL, asks for. If not, it has said so. */
bool loopnic_cross_serves(const struct fi_info *info);
void loopnic_cross_trim(struct fi_info *list);
/* Whether a call on one endpoint may touch the others of its domain. */
bool loopnic_cross_shares_progress(const struct fi_domain_attr *attr);

/* cross_domain.c */
struct loopnic_cross_domain {
	struct loopnic_domain *owner;
	struct fid_domain *twin;
	struct loopnic_placement own;
	enum fi_av_type av_type; /* the only one that rxm takes in either domain */
	bool shares_progress;	 /* a call on one endpoint may drive the others */

	pthread_mutex_t lock;
	LIST_HEAD(, loopnic_cross_ep) eps; /* the enabled ones */
	atomic_int ep_count;
};

int loopnic_cross_domain_open(struct fid_fabric *fabric, struct fi_info *info,
			      struct fid_domain **out, uint64_t flags, void *context);

/* The mode's state for one of the application's objects. */
static inline void *loopnic_cross_of(struct fid *fid)
{
	return ((struct loopnic_guard *)loopnic_guard_of(fid))->cross;
}

/* cross_av.c */
struct loopnic_cross_peer;

/* Senders read this with no lock, so an outgrown one is kept until the vector is closed. */
struct loopnic_detours {
	struct loopnic_detours *outgrown;
	size_t count;
	struct {
		_Atomic fi_addr_t twin_addr; /* FI_ADDR_NOTAVAIL unless it is a near peer */
		struct loopnic_cross_peer *peer;
	} by_addr[];
};

struct loopnic_cross_av {
	struct loopnic_detours *_Atomic detours;
	struct fid_av *twin;
	const struct loopnic_cross_domain *domain;
	struct fi_ops_av layer;

	pthread_mutex_t lock;
	void *peers; /* a tsearch tree, by the address that each sends from */
};

int loopnic_cross_av_open(struct fid_domain *fid, struct fi_av_attr *attr, struct fid_av **out,
			  void *context);
void loopnic_cross_av_free(struct loopnic_cross_av *av);
int loopnic_cross_av_insert(struct fid_av *fid, const struct loopnic_addr *peers, size_t count,
			    fi_addr_t *fi_addr, uint64_t flags, void *context);

/* The address under which the twin reaches @peer, or FI_ADDR_NOTAVAIL if the owner does. */
static inline fi_addr_t loopnic_detour(struct loopnic_cross_av *av, fi_addr_t peer)
{
	struct loopnic_detours *detours = atomic_load_explicit(&av->detours, memory_order_acquire);

	if (peer >= detours->count)
		return FI_ADDR_NOTAVAIL;
	return atomic_load_explicit(&detours->by_addr[peer].twin_addr, memory_order_acquire);
}

/* cross_ep.c */
struct loopnic_cross_ep {
	/* The owner's edited tables. The twin still has rxm's originals. */
	LOOPNIC_TABLE(struct fi_ops_msg) msg;
	LOOPNIC_TABLE(struct fi_ops_tagged) tagged;
	LOOPNIC_TABLE(struct fi_ops_rma) rma;
	LOOPNIC_TABLE(struct fi_ops_atomic) atomic;
	LOOPNIC_TABLE(struct fi_ops_ep) options;

	struct fid_ep *twin;
	struct loopnic_cross_domain *domain;
	struct loopnic_cross_av *av;
	struct fid_cntr *progress; /* reading it drives the endpoint and its twin */
	uint64_t counted;	   /* the events that counters are bound for */
	bool twin_is_enabled, is_enabled;
	atomic_bool twin_has_sent;
	struct fi_ops layer;
	LIST_ENTRY(loopnic_cross_ep) in_domain;
};

int loopnic_cross_ep_open(struct fid_domain *fid, struct fi_info *info, struct fid_ep **out,
			  uint64_t flags, void *context);
void loopnic_cross_progress(const struct loopnic_cross_ep *ep);

/* cross_send.c, cross_rma.c, cross_atomic.c */
void loopnic_cross_attach_sends(struct loopnic_cross_ep *ep, struct fid_ep *fid);
void loopnic_cross_attach_rma(struct loopnic_cross_ep *ep, struct fid_ep *fid);
void loopnic_cross_attach_atomics(struct loopnic_cross_ep *ep, struct fid_ep *fid);

/* Which of the two endpoints carries one operation, and its address for the peer. */
struct loopnic_hop {
	struct loopnic_cross_ep *owner;
	struct fid_ep *ep;
	fi_addr_t addr;
	bool by_twin;
};

static inline struct loopnic_hop loopnic_hop(struct fid_ep *fid, fi_addr_t peer)
{
	struct loopnic_cross_ep *ep = container_of(fid->msg, struct loopnic_cross_ep, msg.ops);
	fi_addr_t detour = loopnic_detour(ep->av, peer);

	if (detour == FI_ADDR_NOTAVAIL)
		return (struct loopnic_hop){ ep, fid, peer, false };
	return (struct loopnic_hop){ ep, ep->twin, detour, true };
}

/* The application's descriptors are of its own domain; a twin registers buffers by itself. */
#define LOOPNIC_DESC(hop, desc) ((hop).by_twin ? NULL : (desc))

/* Calls rxm's operation @table->@call on the endpoint of @hop. */
#define LOOPNIC_POST(hop, table, call, ...) \
	loopnic_posted(hop, (hop).owner->twin->table->call((hop).ep, __VA_ARGS__))

/*
 * rxm makes progress before it returns -FI_EAGAIN, so programs may just try again. Here the sender
 * can also be waiting for the other endpoint of the pair, or for another one of the domain.
 */
static inline ssize_t loopnic_posted(struct loopnic_hop hop, ssize_t ret)
{
	if (ret != -FI_EAGAIN)
		return ret;
	/* The first operation with each peer comes here, while rxm connects. */
	if (hop.by_twin)
		atomic_store_explicit(&hop.owner->twin_has_sent, true, memory_order_relaxed);
	loopnic_cross_progress(hop.owner);
	return -FI_EAGAIN;
}

#endif
