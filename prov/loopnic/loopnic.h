/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * ofi_loopnic edits the request in fi_getinfo, and hands the application the objects of the
 * provider below. It overrides the control operations that name a peer or tell of one, and nothing
 * else, but for SAME_PORT=cross: see cross/cross.h.
 */
#ifndef LOOPNIC_H
#define LOOPNIC_H

#include <pthread.h>
#include <rdma/fabric.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/providers/fi_log.h>
#include <rdma/providers/fi_prov.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/queue.h>

#include "loopnic_abi.h"
#include "decide/choice.h"
#include "decide/environment.h"
#include "model/resource.h"
#include "place/place.h"

/* libfabric 1.x has this in its public headers, and 2.x does not. */
#ifndef container_of
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#endif

#define LOOPNIC_NAME LAYER_NAME
#define LOOPNIC_DGRAM_SUFFIX "-dgram" /* of verbs' domains */

/* A provider that the layer can lie on. */
struct loopnic_below {
	const char *name;
	/* fi_fabric is not told the endpoint type, so the fabric's name ends in this. */
	const char *suffix;
	/*
	 * If the hints fix the fabric's name, the provider's name marks it instead. The core
	 * appends the layer's name to this one, and the result still passes the FI_PROVIDER filter.
	 */
	const char *stem;
};

extern const struct loopnic_below loopnic_verbs, loopnic_rxm, loopnic_rxd;

/* What a refused control operation returns. */
#define LOOPNIC_REFUSED (-FI_EHOSTUNREACH)

extern struct fi_provider loopnic_prov;

/* loopnic_environment.c */
const struct environment *loopnic_environment(void);
/* As the library starts. Says at once if FI_PROVIDER names the layer and can miss it. */
void loopnic_read_provider_list(void);
void loopnic_report_if_never_asked(void);
/* Says that FI_PROVIDER fails this program for @cause, and should be @better. */
void loopnic_report_provider_list(const char *cause, const char *better);

struct loopnic_naming {
	bool two_part;	 /* verbs;ofi_loopnic, which serves every endpoint type */
	bool three_part; /* a name with ofi_rxm or ofi_rxd in the middle, which serves RDM */
	const struct loopnic_below *rdm;
};

struct loopnic_naming loopnic_how_named(const struct fi_info *hints);

/* loopnic_report.c */
/* Prints one finding. It takes an id, a fix and a message, as add_finding() does. */
#define loopnic_say(...)                        \
	do {                                    \
		struct findings one = { 0 };    \
		add_finding(&one, __VA_ARGS__); \
		say_findings(&one);             \
	} while (0)

/* Reports the host's faults that make verbs fail on @device, and says whether there are any. */
bool loopnic_explain_failure(const char *device);
struct loopnic_placement;
/* Reports the program that listens on @port (network order) there, if there is one. */
bool loopnic_report_port_holder(const struct loopnic_placement *placement, in_port_t port);
/* Reports the variables that may keep libfabric from serving @device, if any is set. */
bool loopnic_suspect_variables(const char *device, bool rdm);
/* For a @device that has no fault, and that libfabric offers to no request. */
void loopnic_report_hidden_port(const char *device, bool rdm);
/* With @was_request the listener did not answer; otherwise the peer's port did not. */
void loopnic_report_no_answer(const struct loopnic_placement *placement, bool was_request);

/* loopnic_addr.c */
struct loopnic_addr {
	struct named_addr named;
	in_port_t port;
	uint32_t qp; /* of a datagram endpoint, whose GID stands as its address */
};

static inline bool loopnic_is_named(const struct loopnic_addr *address)
{
	return address->named.ip.family || address->named.localhost;
}

/* @length is SIZE_MAX where the caller was not told it. Returns false for other than IP. */
bool loopnic_read_sockaddr(const void *address, size_t length, bool is_source,
			   struct loopnic_addr *out);
struct loopnic_addr loopnic_read_ud_name(const void *name);
/* Fills in what @node and @service give; either may be NULL. */
bool loopnic_resolve(const char *node, const char *service, uint64_t flags, uint32_t format,
		     bool is_source, struct loopnic_addr *out);
/* The families that @format can hold, or 0 if it is no IP format. */
unsigned int loopnic_format_families(uint32_t format);
/* Reads the IP address that an endpoint, active or passive, is bound to. */
int loopnic_get_name(struct fid *fid, struct loopnic_addr *name);
/* Replaces an address of an fi_info; with @ip NULL, by none. Returns false if memory ran out. */
bool loopnic_replace_address(void **address, size_t *length, const struct ip_addr *ip,
			     in_port_t port, int scope);
bool loopnic_ends_with(const char *name, const char *suffix);
void loopnic_cut_suffix(char *name, const char *suffix);
struct text loopnic_device_of(const char *domain_name);

/* loopnic_placement.c */
/* A choice, copied out of the snapshot that it was made on. */
struct loopnic_placement {
	char device[NAME_SIZE];
	char port[2][PORT_NAME_SIZE];	    /* by END_OWN and END_PEER, which may be empty */
	struct ip_addr source, destination; /* the destination is none if no peer is known */
	int link;
	enum transport transport;
	bool uses_host_tcp;
	bool wildcard;
	bool has_default_side;
	bool expected_to_fail;
};

enum loopnic_peer_kind {
	LOOPNIC_PEER_OTHER,
	LOOPNIC_PEER_SELF, /* the only endpoint that uses the address vector: it may be on this port
			    */
	LOOPNIC_PEER_SIBLING, /* one of several that use it: on this port, it gets a warning */
};

struct loopnic_domain;

/* As place_endpoint(). Returns 0 unless it is refused, and then a libfabric error. */
int loopnic_with_snapshot(struct placement placing);
/* Returns 0, or a libfabric error having said why. A placement for datagrams has no addresses. */
int loopnic_place(const struct path_request *request, bool is_for_datagrams,
		  struct loopnic_placement *placement);
/* The same within a domain, which fixes the side. With no @domain it is for RDM, on either side. */
int loopnic_place_ends(const struct loopnic_domain *domain, const struct named_addr *own,
		       const struct named_addr *peer, enum loopnic_peer_kind kind,
		       struct loopnic_placement *placement);

/* loopnic_getinfo.c */
int loopnic_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags,
		    const struct fi_info *hints, struct fi_info **info);

/* loopnic_guard.c */
/* An operations table, with room for the entries of a newer libfabric. */
#define LOOPNIC_TABLE(type)     \
	union {                 \
		type ops;       \
		void *room[32]; \
	}

/* The layer's state for one object. It is the first member of each kind's own structure. */
struct loopnic_guard {
	LOOPNIC_TABLE(struct fi_ops) fid;
	struct fi_ops *core;
	void *cross; /* more state, for an object that has a twin */
};

#define loopnic_copy_table(table, original) \
	loopnic_copy_ops(&(table), sizeof(table), original, (original)->size)
void *loopnic_copy_ops(void *table, size_t room, const void *original, size_t size);
/* Ties @guard, which came from malloc, to @fid. It is freed when @fid is closed. */
void loopnic_attach(struct loopnic_guard *guard, struct fid *fid);
void *loopnic_guard_of(struct fid *fid);
int loopnic_close(struct fid *fid);

/* A shallow copy of an application's fi_info, under the names of the provider below. */
struct loopnic_core_info {
	struct fi_info info;
	struct fi_fabric_attr fabric_attr;
	struct text fabric_name;
	union ip_sockaddr source, destination;
};

void loopnic_core_info(const struct fi_info *info, const struct loopnic_below *below,
		       struct loopnic_core_info *core);

/* loopnic_fabric.c */
struct loopnic_fabric {
	struct loopnic_guard guard;
	LOOPNIC_TABLE(struct fi_ops_fabric) table;
	struct fi_ops_fabric *core;
	const struct loopnic_below *below;
};

/* What a fabric's name marks: one of the RDM providers, or else verbs. */
const struct loopnic_below *loopnic_below_fabric(const char *name);
int loopnic_fabric(struct fi_fabric_attr *attr, struct fid_fabric **out, void *context);

/* loopnic_request.c */
int loopnic_pep_open(struct fid_fabric *fid, struct fi_info *info, struct fid_pep **out,
		     void *context);
/* @info is that of an FI_CONNREQ event which the program has not seen yet. */
void loopnic_remember_request(const struct fi_info *info);
/* Returns 0, or a libfabric error having said why. */
int loopnic_request_ends(struct fid *handle, struct loopnic_addr *own, struct loopnic_addr *peer);
/* Does nothing unless @handle, which may be NULL, is that of a remembered request. */
void loopnic_forget_request(struct fid *handle);

/* loopnic_attempt.c */
/* What is known of how a program waits on one event queue. */
struct loopnic_queue {
	atomic_int attempts, readers;
	atomic_bool is_awaited_outside; /* the program has asked for its wait object */
	atomic_int descriptor;		/* that object, or -1 */
};

/* A fi_connect that has no answer yet. Its owner fills in the first three. */
struct loopnic_attempt {
	struct loopnic_queue *queue;
	const struct fid *endpoint;
	struct loopnic_placement placement;

	struct loopnic_attempt *next;
	int64_t deadline_ms; /* 0 until the queue is read */
	bool is_timed;	     /* by the timer thread */
	bool (*look)(struct loopnic_attempt *attempt);
};

void loopnic_begin_attempt(struct loopnic_attempt *attempt);
/* For an attempt with no queue. Calls @look now, and then from the timer while it returns true. */
void loopnic_keep_looking(struct loopnic_attempt *attempt,
			  bool (*look)(struct loopnic_attempt *attempt));
/* It may have ended already. */
void loopnic_end_attempt(const struct loopnic_attempt *attempt);
/* Returns the milliseconds until an attempt on @queue is overdue, or -1 if there is none. */
int loopnic_begin_reading(struct loopnic_queue *queue);
/* If the read found nothing, this reports the attempts that are overdue. */
void loopnic_end_reading(struct loopnic_queue *queue, bool was_empty);
/* Ends the attempt of @endpoint, or with NULL all those on @queue. */
void loopnic_note_answer(struct loopnic_queue *queue, const struct fid *endpoint, bool timed_out);
void loopnic_forget_attempts(void);

/* loopnic_eq.c */
int loopnic_eq_open(struct fid_fabric *fid, struct fi_eq_attr *attr, struct fid_eq **out,
		    void *context);
/* NULL unless @fid is an event queue of the layer. */
struct loopnic_queue *loopnic_queue_of(struct fid *fid);

/* loopnic_domain.c */
struct loopnic_domain {
	struct loopnic_guard guard;
	LOOPNIC_TABLE(struct fi_ops_domain) table;
	struct fi_ops_domain *core;
	const struct loopnic_below *below;
	bool rdm;	/* over ofi_rxm */
	bool datagrams; /* verbs' own, or under ofi_rxd */
	struct text device;
	struct loopnic_addr source; /* the address that it was opened with, if any */

	pthread_mutex_t lock;
	struct loopnic_ep *endpoints; /* but for MSG */
};

/* As fi_domain2, but never with a twin. */
int loopnic_domain_open(struct fid_fabric *fid, struct fi_info *info, struct fid_domain **out,
			uint64_t flags, void *context);

/* loopnic_ep.c */
struct loopnic_ep {
	struct loopnic_guard guard;
	LOOPNIC_TABLE(struct fi_ops_cm) table;
	struct fi_ops_cm *core;
	struct loopnic_domain *domain;
	struct loopnic_addr name; /* for RDM, under the domain's lock */

	/* MSG */
	struct loopnic_addr destination; /* the one given to fi_endpoint */
	struct loopnic_attempt attempt;

	/* RDM, under the domain's lock */
	struct loopnic_ep *next;
	struct fid_av *av;
};

/* As fi_endpoint2, but never with a twin. */
int loopnic_ep_open(struct fid_domain *fid, struct fi_info *info, struct fid_ep **out,
		    uint64_t flags, void *context);

/* loopnic_msg_ep.c, loopnic_rdm_ep.c */
void loopnic_msg_attach(struct loopnic_ep *ep, struct fid_ep *fid);
void loopnic_rdm_attach(struct loopnic_ep *ep, struct fid_ep *fid);
void loopnic_rdm_refresh_name(struct loopnic_ep *ep, struct fid *fid);
/* Whether rxm's buffers fit into the memlock limit. If not, it has said so. */
bool loopnic_rdm_pools_fit(void);
enum loopnic_peer_kind loopnic_peer_kind(struct loopnic_domain *domain, const struct fid_av *av,
					 const struct loopnic_addr *address);
/* The address that user number @index of @av sends from. Returns whether there are more users. */
bool loopnic_av_source(struct loopnic_domain *domain, const struct fid_av *av, size_t index,
		       struct named_addr *source);

/* loopnic_rxm_cq.c */
/* For an endpoint of ofi_rxm whose FI_ENABLE has failed with -FI_EINVAL. */
int loopnic_enable_with_smaller_cq(struct fid *fid, void *argument);

/* loopnic_peers.c */
struct loopnic_peer {
	struct loopnic_addr address;
	fi_addr_t fi_addr;
	size_t insertions;
	bool is_own;	 /* it was the address of one of the vector's own endpoints */
	bool is_present; /* over ofi_rxm: a process has been seen at its address */
	int64_t inserted_ms;
	LIST_ENTRY(loopnic_peer) in_vector;
};

/* The search for the peers' listeners. */
struct loopnic_search {
	struct loopnic_attempt attempt;
	struct resources ids; /* as last read; their ports are no longer valid */
};

/* What changes in this is under the domain's lock. */
struct loopnic_peers {
	struct loopnic_domain *domain;
	struct fid_av *av;
	LIST_HEAD(, loopnic_peer) list; /* the newest first */
	void *by_fi_addr;		/* a tsearch tree of the same */
	struct loopnic_search search;
};

/* Fills in @peer, but for its fi_addr. Returns 0, or a libfabric error having said why. */
int loopnic_peers_check(const struct loopnic_peers *peers, const struct loopnic_addr *address,
			struct loopnic_peer *peer, struct loopnic_placement *placement);
/* Returns false if memory ran out. */
bool loopnic_peers_remember(struct loopnic_peers *peers, const struct loopnic_peer *checked);
/* Checks them all against an endpoint that joins the vector, and is to send from @source. */
int loopnic_peers_recheck(const struct loopnic_peers *peers, const struct named_addr *source);
void loopnic_peers_forget(struct loopnic_peers *peers, fi_addr_t fi_addr);
void loopnic_peers_free(struct loopnic_peers *peers);

/* loopnic_listeners.c */
/* Before @peer is remembered. Unless that leaves it present, the search has to begin after. */
void loopnic_expect_listener(struct loopnic_peers *peers, struct loopnic_peer *peer);
void loopnic_begin_search(struct loopnic_search *search);
void loopnic_end_search(struct loopnic_search *search);

/* loopnic_av.c */
struct loopnic_peers *loopnic_peers_of(struct fid_av *fid);
int loopnic_av_open(struct fid_domain *fid, struct fi_av_attr *attr, struct fid_av **out,
		    void *context);
int loopnic_av_close(struct fid *fid);
/* As fi_av_insert, once the addresses have been read. Only datagram peers have @names. */
int loopnic_av_insert_checked(struct fid_av *fid, const struct loopnic_addr *peers,
			      const struct loopnic_ud_name *names, size_t count, fi_addr_t *fi_addr,
			      uint64_t flags, void *context);
/* Marks each address of an insertion as failed, and returns @error. */
int loopnic_av_refuse_all(int error, size_t count, fi_addr_t *fi_addr, uint64_t flags,
			  void *context);

#endif
