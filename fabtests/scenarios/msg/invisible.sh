# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# fi_info prints the same with the library as without, unless the layer is named
rig
prepared_ipv4

for filter in '' verbs ^tcp; do
	env ${filter:+"FI_PROVIDER=$filter"} fi_info >with 2>&1
	env ${filter:+"FI_PROVIDER=$filter"} FI_PROVIDER_PATH=/nonexistent fi_info >without 2>&1
	contains with verbs
	diff with without
done

QUIET=1 exits 0 fi_info -e
for setting in PORTS SIDE FAMILY SAME_PORT; do contains out "FI_OFI_LOOPNIC_$setting"; done

FI_LOG_LEVEL=info FI_LOG_PROV=ofi_loopnic fi_info -p "$LAYER" -t FI_EP_MSG >out 2>err
contains out "provider: $LAYER"
contains err "chose ${SOFT}0 .*side a.*because it is the default.*the only two active ports"

# Hints that verbs cannot meet are no fault of the rig.
attempt fi_info -p "$LAYER" -t FI_EP_MSG -c FI_MULTICAST
[ "$status" != 0 ]
lacks err ofi_loopnic
