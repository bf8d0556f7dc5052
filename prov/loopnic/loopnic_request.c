/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Connection requests. fi_endpoint takes a request's handle in any fi_info, whose addresses verbs
 * then ignores. So the true ones are tied to the handle when its event is read.
 */
#include <stdlib.h>

#include "loopnic.h"

struct loopnic_request {
	struct loopnic_guard guard;
	struct loopnic_addr own, peer;
};

struct loopnic_pep {
	struct loopnic_guard guard;
	LOOPNIC_TABLE(struct fi_ops_cm) table;
	struct fi_ops_cm *core;
};

/* verbs gives a handle no operations. This one shows that the layer remembers the handle. */
static int refuse_close(struct fid *handle)
{
	return -FI_ENOSYS;
}

static struct loopnic_request *request_of(struct fid *handle)
{
	if (!handle || !handle->ops || handle->ops->close != refuse_close)
		return NULL;
	return loopnic_guard_of(handle);
}

void loopnic_remember_request(const struct fi_info *info)
{
	struct loopnic_request *request;

	/* With FI_PEEK, an event is read twice. */
	if (!info || !info->handle || !info->dest_addr || request_of(info->handle))
		return;
	request = calloc(1, sizeof(*request));
	if (!request ||
	    !loopnic_read_sockaddr(info->src_addr, info->src_addrlen, true, &request->own) ||
	    !loopnic_read_sockaddr(info->dest_addr, info->dest_addrlen, false, &request->peer)) {
		free(request);
		return;
	}
	/* This is where the request came from, so loopback does not stand for the opposite port. */
	if (request->peer.named.localhost)
		request->peer.named =
			(struct named_addr){ .ip = ip_from_sockaddr(info->dest_addr) };

	request->guard.core = info->handle->ops;
	request->guard.fid.ops = (struct fi_ops){
		.size = offsetof(struct fi_ops, bind),
		.close = refuse_close,
	};
	info->handle->ops = &request->guard.fid.ops;
}

int loopnic_request_ends(struct fid *handle, struct loopnic_addr *own, struct loopnic_addr *peer)
{
	const struct loopnic_request *request = request_of(handle);
	if (request) {
		*own = request->own;
		*peer = request->peer;
		return 0;
	}
	loopnic_say(FINDING_BAD_SETTING, fix_provider_list(loopnic_environment(), TWO_PART_NAME),
		    "The layer does not know this connection request, so it cannot tell which "
		    "port that came from. Open the listener and its event queue on the layer too.");
	return LOOPNIC_REFUSED;
}

void loopnic_forget_request(struct fid *handle)
{
	struct loopnic_request *request = request_of(handle);

	if (request)
		handle->ops = request->guard.core;
	free(request);
}

static int loopnic_reject(struct fid_pep *fid, fid_t handle, const void *param, size_t length)
{
	const struct loopnic_pep *pep = loopnic_guard_of(&fid->fid);

	/* First, since verbs frees the handle. */
	loopnic_forget_request(handle);
	return pep->core->reject(fid, handle, param, length);
}

int loopnic_pep_open(struct fid_fabric *fid, struct fi_info *info, struct fid_pep **out,
		     void *context)
{
	const struct loopnic_fabric *fabric = loopnic_guard_of(&fid->fid);
	struct loopnic_core_info core;
	struct loopnic_pep *pep;
	int ret;

	if (!info || !info->fabric_attr)
		return -FI_EINVAL;
	loopnic_core_info(info, fabric->below, &core);
	/* The layer's name stays, since verbs copies it into each connection request. */
	core.fabric_attr.prov_name = info->fabric_attr->prov_name;
	pep = calloc(1, sizeof(*pep));
	ret = pep ? fabric->core->passive_ep(fid, &core.info, out, context) : -FI_ENOMEM;
	if (ret) {
		free(pep);
		return ret;
	}
	loopnic_attach(&pep->guard, &(*out)->fid);
	pep->core = (*out)->cm;
	(*out)->cm = loopnic_copy_table(pep->table, pep->core);
	pep->table.ops.reject = loopnic_reject;
	return 0;
}
