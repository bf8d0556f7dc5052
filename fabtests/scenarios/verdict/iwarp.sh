# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# siw through lo is never crossed, even while TCP floods the cable
rig siw
ipv4 "$B"
accept_local eth0 eth1
through_lo=(--pair -- sh -c "[ \$FI_OFI_LOOPNIC_SIDE = a ] && set -- -s $A || set -- -s $B $A
	FI_PROVIDER=verbs exec loopnic_rma_bw -I 64 \$*" sh)

expect_verdict looped 1 "${through_lo[@]}"
contains out 'on siw1'
cable_idle

expect_verdict crossed 0 --pair -- loopnic_rma_bw
crossed $((16 * 65536))
expect_verdict idle 1 -- true

flood_tcp &
expect_verdict looped 1 "${through_lo[@]}"
crossed 1 65536
