# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# RDM crosses under both names, from FI_PROVIDER or from the hints
rig
prepared_ipv4

for name in "$LAYER" 'verbs;ofi_rxm;ofi_loopnic'; do
	both "$A" env FI_PROVIDER="$name" loopnic_rma_bw -e rdm -I 4 -o read
	contains out "^$name on"
	crossed $((4 * 65536))
	both localhost fi_pingpong -p "$name" -e rdm -m tagged -S 4096 -I 64
	crossed $((64 * 4096))
done
