# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# an FI_PROVIDER that names the layer and can miss it is a bad-setting, whatever the hints
rig
use_layer

# With these hints libfabric never calls the layer.
for value in 'verbs,ofi_loopnic' "$LAYER,verbs" "$LAYER,tcp" ofi_loopnic "$LAYER;ofi_rxm" loopnic 'verbs;loopnic'; do
	QUIET=1 attempt env FI_PROVIDER="$value" fi_info -p 'verbs;ofi_rxm'
	said bad-setting
done

exits 61 env -u FI_PROVIDER fi_info -p loopnic
said bad-setting

FI_PROVIDER='verbs;ofi_rxm;ofi_loopnic' refused bad-setting loopnic_listener localhost
contains err "Fix: export FI_PROVIDER='$LAYER'\$"

export FI_PROVIDER='verbs,ofi_loopnic'
cured bad-setting
both localhost loopnic_rma_bw -I 4
lacks err '^ofi_loopnic'
crossed $((4 * 65536))
