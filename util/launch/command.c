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
	struct rig_text value;
};

void command_prepare_environment(const struct rig *rig, bool is_pinned)
{
	const char *same_port = rig_get_setting("FI_OFI_LOOPNIC_SAME_PORT");
	int64_t universe = rig->host.rxm_universe;

	/* This and the universe size yield to the environment, but not to a default in the file. */
	setenv("FI_PROVIDER", PROVIDER_NAME, 0);
	provider_make_findable(&rig->host);
	if (cli.ports)
		rig_put_setting("FI_OFI_LOOPNIC_PORTS", cli.ports);

	rig_foreach(port, rig->ports)
		if (rig_fitting_universe(&rig->host, port) < universe)
			universe = rig_fitting_universe(&rig->host, port);
	if (universe < rig->host.rxm_universe)
		setenv("FI_UNIVERSE_SIZE", rig_format("%" PRId64, universe).text, 0);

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
	for (size_t i = 0; i < RIG_SETTING_COUNT; i++) {
		const char *value = rig_get_setting(rig_settings[i]->variable);

		if (value)
			rig_put_setting(rig_settings[i]->variable, value);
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
static struct rig_text address_for(const struct rig *rig, const struct rig_addr *addr,
				   const struct rig_addr *user)
{
	struct rig_text text = addr ? rig_ip_text(&addr->ip) : rig_format("localhost");

	if (addr && user && rig_ip_family(&addr->ip) == RIG_LINK_LOCAL)
		rig_join(&text, "%", rig_link(rig, user->link)->name);
	return text;
}

static char *expand(const char *argument, const struct placeholder *placeholders)
{
	char *result = NULL;
	size_t length;
	FILE *out = cli_need(open_memstream(&result, &length));

	while (*argument) {
		const struct placeholder *found = placeholders;

		while (found->name && !rig_begins_with(argument, found->name))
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

char **command_for_side(const struct rig *rig, const struct rig_path *path, enum rig_side side,
			char *const *arguments, bool needs_peer)
{
	const struct rig_addr *own = path->addr[side];
	const struct rig_gid *gid = own ? rig_find_gid(rig, path->port[side], own) : NULL;
	bool is_client = side == RIG_SIDE_B, names_peer = false;
	const struct placeholder placeholders[] = {
		{ "{dev}", rig_format("%s", path->port[side]->device) },
		{ "{port}", rig_format("%d", path->port[side]->number) },
		{ "{gid}", rig_format("%d", gid ? gid->index : 0) },
		{ "{addr}", address_for(rig, own, own) },
		{ PEER, is_client ? address_for(rig, path->addr[RIG_SIDE_A], own)
				  : rig_format("%s", "") },
		{ 0 },
	};
	RIG_LIST(char *) words = { 0 };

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
