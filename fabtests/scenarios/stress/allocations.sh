# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# each allocation of the provider fails in turn, with an error and no crash
rig
use_layer
export FI_PROVIDER_PATH=$PREFIX/lib/failing

# Named in the hints, or libfabric asks ofi_rxd too, whose look-up of a node leaks in verbs 1.17.
for type in msg rdm; do
	loopnic_allocations -p "$LAYER" -e $type localhost 2>err | tee out || { tail -n 15 err && fail "an allocation was mishandled"; }
	contains out '^[1-9][0-9]+ allocations failed in turn'
done
