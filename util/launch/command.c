/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "launch/launch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/cli.h"
#include "base/system.h"
#include "decide/checks.h"
#include "observe/observe.h"
#include "place/place.h"

#define PEER "{peer}"
/* UCX uses shared memory too, or else TCP. Its mlx5 transports bypass libibverbs. */
#define UCX_NETWORK "rc_v,ud_v,self"
/*
 * Without these, UCX takes GPU memory for the host's. They reach no other process, whereas the
 * short names "cuda", "rocm" and "ze" also allow a direct way between two GPUs.
 */
#define UCX_GPU_MEMORY "cuda_copy,gdr_copy,rocm_copy,ze_copy,gaudi_gdr"

struct placeholder {
	const char *name;
	struct text value;
};

void command_prepare_environment(const struct snapshot *snap, bool is_pinned)
{
	const char *same_port = get_setting("FI_OFI_LOOPNIC_SAME_PORT");
	int64_t universe = snap->host.rxm_universe;

	/* This and the universe size yield to the environment, but not to a default in the file. */
	setenv("FI_PROVIDER", PROVIDER_NAME, 0);
	provider_make_findable(&snap->host);
	if (cli.ports)
		put_setting("FI_OFI_LOOPNIC_PORTS", cli.ports);

	list_foreach(port, snap->ports)
		if (fitting_universe(&snap->host, port) < universe)
			universe = fitting_universe(&snap->host, port);
	if (universe < snap->host.rxm_universe)
		setenv("FI_UNIVERSE_SIZE", text_format("%" PRId64, universe).text, 0);

	/* Left alone, Open MPI uses shared memory between the ranks of one host. */
	setenv("OMPI_MCA_pml", "cm", 0);
	setenv("OMPI_MCA_mtl", "ofi", 0);
	/* So does MPICH, which may also prefer UCX to libfabric. */
	setenv("MPIR_CVAR_NOLOCAL", "1", 0);
	setenv("MPIR_CVAR_CH4_NETMOD", "ofi", 0);
	/* So does NCCL, and NVLink or PCIe between GPUs. */
	setenv("NCCL_P2P_DISABLE", "1", 0);
	setenv("NCCL_SHM_DISABLE", "1", 0);
	/*
	 * Open MPI's windows too. This rules out MPI_Win_allocate_shared, so it is only for all
	 * pairs. Version 4 then takes pt2pt, and version 5, which lacks that, takes rdma.
	 */
	if (same_port && !strcasecmp(same_port, "cross")) {
		setenv("OMPI_MCA_osc", "^sm,ucx", 0);
		setenv("OMPI_MCA_osc_rdma_priority", "1", 0);
	}
	if (!is_pinned)
		return;

	/* A program that has no libfabric does not know where libfabric.conf is. */
	for (size_t i = 0; i < SETTING_COUNT; i++) {
		const char *value = get_setting(provider_settings[i]->variable);

		if (value)
			put_setting(provider_settings[i]->variable, value);
	}
	/* It would warn, on standard output, of each GPU transport that this host lacks. */
	if (!getenv("UCX_TLS"))
		setenv("UCX_WARN_INVALID_CONFIG", "n", 0);
	setenv("UCX_TLS", UCX_NETWORK "," UCX_GPU_MEMORY, 0);
	/* Some releases take every datagram for IPv6 unless mlx5 received it, and so drop IPv4's.
	 */
	setenv("UCX_UD_VERBS_ETH_DGID_CHECK", "n", 0);
	/* Open MPI takes UCX only with those transports. */
	setenv("OMPI_MCA_opal_common_ucx_tls", "any", 0);
	setenv("OMPI_MCA_opal_common_ucx_devices", "any", 0);
}

/* A link-local address carries the scope of the side that uses it. A port may have no address. */
static struct text address_for(const struct snapshot *snap, const struct link_addr *addr,
			       const struct link_addr *user)
{
	struct text text = addr ? ip_text(&addr->ip) : text_format("localhost");

	if (addr && user && ip_family(&addr->ip) == FAMILY_LINK_LOCAL)
		text_join(&text, "%", link_by_index(snap, user->link)->name);
	return text;
}

static char *expand(const char *argument, const struct placeholder *placeholders)
{
	char *result = NULL;
	size_t length;
	FILE *out = cli_need(open_memstream(&result, &length));

	while (*argument) {
		const struct placeholder *found = placeholders;

		while (found->name && !text_begins_with(argument, found->name))
			found++;
		if (found->name) {
			fputs(found->value.text, out);
			argument += strlen(found->name);
		} else {
			fputc(*argument++, out);
		}
	}
	return cli_need(fclose(out) ? NULL : result);
}

char **command_for_side(const struct snapshot *snap, const struct path *path, enum side side,
			char *const *arguments, bool needs_peer)
{
	const struct link_addr *own = path->addr[side];
	const struct gid *gid = own ? find_gid(snap, path->port[side], own) : NULL;
	bool is_client = side == SIDE_B, names_peer = false;
	const struct placeholder placeholders[] = {
		{ "{dev}", text_format("%s", path->port[side]->device) },
		{ "{port}", text_format("%d", path->port[side]->number) },
		{ "{gid}", text_format("%d", gid ? gid->index : 0) },
		{ "{addr}", address_for(snap, own, own) },
		{ PEER,
		  is_client ? address_for(snap, path->addr[SIDE_A], own) : text_format("%s", "") },
		{ 0 },
	};
	LIST_OF(char *) words = { 0 };

	for (; *arguments; arguments++) {
		names_peer |= strstr(*arguments, PEER) != NULL;
		if (is_client || strcmp(*arguments, PEER) != 0)
			*cli_append(words) = expand(*arguments, placeholders);
	}
	if (is_client && needs_peer && !names_peer)
		*cli_append(words) = cli_need(strdup("localhost"));
	cli_append(words);
	return words.items;
}
