# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# upstream's fi_rma_bw crosses by address, by localhost and spelled out
need_upstream
need_rnr_retry
rig
prepared_ipv4
use_layer
bw=(fi_rma_bw -e msg -S 4096 -I 64)

for target in "$A" localhost; do
	both "$target" "${bw[@]}"
	crossed $((64 * 4096))
done

rdma -b - <<<"link add ${SOFT}2 type $SOFT netdev eth2"$'\n'"link add ${SOFT}3 type $SOFT netdev eth3"
pair "${bw[@]}" -s "$A" -d "${SOFT}0" -- "${bw[@]}" -s "$B" -d "${SOFT}1" "$A"
crossed $((64 * 4096))
