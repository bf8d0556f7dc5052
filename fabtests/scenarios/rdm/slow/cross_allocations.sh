# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# with SAME_PORT=cross, each allocation of the provider fails in turn, with an error and no crash
rig
use_layer
export FI_PROVIDER_PATH=$PREFIX/lib/failing FI_OFI_LOOPNIC_SAME_PORT=cross FI_OFI_LOOPNIC_SIDE=a
# Each attempt registers rxm's pools.
export FI_OFI_RXM_BUFFER_SIZE=256

loopnic_allocations -p "$LAYER" -e rdm "$LINK_LOCAL_A%eth0" 2>err | tee out || { tail -n 15 err && fail "an allocation was mishandled"; }
contains out '^[1-9][0-9]+ allocations failed in turn'
