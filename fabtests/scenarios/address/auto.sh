# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# auto takes link-local while IPv4 is unprepared, and IPv4 afterwards
rig
ipv4
use_layer

for type in msg rdm; do
	both localhost "${NOBODY[@]}" fi_pingpong -e $type -S 4096 -I 64
	CABLE_FILTER=ip6 crossed $((64 * 4096))
	lacks err ofi_loopnic
done

accept_local
[ "$SOFT" = rxe ] || policy_rules "$A" "$B"
both "$HOSTNAME" loopnic_rma_bw -I 4
CABLE_FILTER=ip crossed $((4 * 65536))

export FI_OFI_LOOPNIC_FAMILY=link-local
both ::1 loopnic_rma_bw -I 4
CABLE_FILTER=ip6 crossed $((4 * 65536))
