/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * ofi_loopnic edits the request in fi_getinfo, and hands the application the objects of the
 * provider below. It overrides the control operations that name a peer, and nothing else.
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
#include <stddef.h>

#include "loopnic_abi.h"
#include "rig/decide/choice.h"

/* libfabric 1.x has this in its public headers, and 2.x does not. */
#ifndef container_of
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#endif

#define LOOPNIC_NAME "ofi_loopnic"
#define LOOPNIC_VERBS "verbs"
#define LOOPNIC_RXM "verbs;ofi_rxm"
/* fi_fabric is not told the endpoint type, so an RDM fabric's name ends in this. */
#define LOOPNIC_RDM_SUFFIX "-rxm"

/* What a refused control operation returns. */
#define LOOPNIC_REFUSED (-FI_EHOSTUNREACH)

extern struct fi_provider loopnic_prov;

/* loopnic_settings.c */
void loopnic_define_settings(void);
/* A request that holds the settings alone. Returns false, having said why, if one is wrong. */
bool loopnic_read_settings(enum fi_ep_type type, struct rig_request *request);

/* loopnic_name.c */
struct loopnic_naming {
	bool two_part;	 /* verbs;ofi_loopnic, which serves MSG and RDM */
	bool three_part; /* verbs;ofi_rxm;ofi_loopnic, which serves RDM */
};

struct loopnic_naming loopnic_how_named(const struct fi_info *hints);
/* Cuts @suffix off the end of @name, and says whether it was there. */
bool loopnic_cut_suffix(char *name, const char *suffix);
struct rig_text loopnic_device_of(const char *domain_name);

/* loopnic_report.c */
/* Prints each cause once, and frees @findings. */
void loopnic_report(struct rig_findings *findings);
void loopnic_forget_reports(void);
/* Reports the host's faults that make verbs fail on @device, and says whether there are any. */
bool loopnic_explain_failure(const char *device, bool rdm);

/* loopnic_addr.c */
struct loopnic_addr {
	struct rig_named named;
	in_port_t port;
};

static inline bool loopnic_is_named(const struct loopnic_addr *address)
{
	return address->named.ip.family || address->named.localhost;
}

/* @length is SIZE_MAX where the caller was not told it. Returns false for other than IP. */
bool loopnic_read_sockaddr(const void *address, size_t length, bool is_source,
			   struct loopnic_addr *out);
/* Fills in what @node and @service give; either may be NULL. */
bool loopnic_resolve(const char *node, const char *service, uint64_t flags, uint32_t format,
		     bool is_source, struct loopnic_addr *out);
/* The families that @format can hold, or 0 if it is no IP format. */
unsigned int loopnic_format_families(uint32_t format);

/* loopnic_cache.c */
/* Returns 0 and a snapshot that is this thread's until it releases it, or -errno. */
int loopnic_hold_rig(const struct rig **rig, bool *is_fresh);
void loopnic_release_rig(void);
/* With the snapshot held, or with no other thread left. */
void loopnic_forget_rig(void);

/* loopnic_placement.c */
/* What outlives the snapshot of a choice. */
struct loopnic_placement {
	char device[RIG_NAME_SIZE];
	struct rig_ip source, destination; /* the destination is none if no peer is known */
	int link;
	enum rig_transport transport;
	bool wildcard;
	bool expected_to_fail;
};

/* Looks at the host and decides. Returns 0, or a libfabric error having said why. */
int loopnic_place(const struct rig_request *request, struct loopnic_placement *placement);
/* The request of an open endpoint, whose side is fixed. @peer may name nothing. */
bool loopnic_peer_request(enum fi_ep_type type, const char *device, const struct rig_named *own,
			  const struct rig_named *peer, struct rig_request *request);
/* Makes that request, and finds its placement. */
int loopnic_check_peer(enum fi_ep_type type, const char *device, const struct rig_named *own,
		       const struct rig_named *peer, struct loopnic_placement *placement);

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
	struct rig_text fabric_name;
	union rig_sockaddr source, destination;
};

void loopnic_core_fabric_attr(const struct fi_fabric_attr *attr, bool rdm,
			      struct loopnic_core_info *core);
void loopnic_core_info(const struct fi_info *info, bool rdm, struct loopnic_core_info *core);
void loopnic_set_source(struct loopnic_core_info *core, const struct loopnic_placement *placement,
			in_port_t port);

/* loopnic_fabric.c */
int loopnic_fabric(struct fi_fabric_attr *attr, struct fid_fabric **out, void *context);

/* loopnic_domain.c */
struct loopnic_rdm_ep;

struct loopnic_domain {
	struct loopnic_guard guard;
	LOOPNIC_TABLE(struct fi_ops_domain) table;
	struct fi_ops_domain *core;
	bool rdm;
	struct rig_text device;
	struct loopnic_addr source; /* the address that it was opened with, if any */

	pthread_mutex_t lock;
	struct loopnic_rdm_ep *endpoints;
};

struct loopnic_domain *loopnic_domain_alloc(const struct fi_info *info, bool rdm);
void loopnic_domain_attach(struct loopnic_domain *domain, struct fid_domain *fid);
/* The source of an endpoint: the one in @info, else the domain's. */
bool loopnic_endpoint_source(const struct loopnic_domain *domain, const struct fi_info *info,
			     struct loopnic_addr *source);

/* loopnic_msg_ep.c, loopnic_rdm_ep.c: each checks and edits @core, and makes a guard for it. */
int loopnic_msg_ep_prepare(struct loopnic_domain *domain, struct loopnic_core_info *core,
			   struct loopnic_guard **guard);
void loopnic_msg_ep_attach(struct loopnic_guard *guard, struct fid_ep *fid);
int loopnic_rdm_ep_prepare(struct loopnic_domain *domain, struct loopnic_core_info *core,
			   struct loopnic_guard **guard);
void loopnic_rdm_ep_attach(struct loopnic_guard *guard, struct fid_ep *fid);

enum loopnic_owner {
	LOOPNIC_OWNER_OTHER,
	LOOPNIC_OWNER_SELF,   /* the address of the one endpoint that uses the address vector */
	LOOPNIC_OWNER_SHARER, /* of one of several, which could send to each other */
};

enum loopnic_owner loopnic_peer_owner(struct loopnic_domain *domain, const struct fid_av *av,
				      const struct loopnic_addr *address);
/* The address that user number @index of @av sends from. Returns whether there are more users. */
bool loopnic_av_source(struct loopnic_domain *domain, const struct fid_av *av, size_t index,
		       struct rig_named *source);

/* loopnic_av.c */
int loopnic_av_open(struct fid_domain *fid, struct fi_av_attr *attr, struct fid_av **out,
		    void *context);
/* Checks the peers that are in @fid already against an endpoint that is to send from @source. */
int loopnic_av_admit(struct fid_av *fid, const struct rig_named *source);

#endif
