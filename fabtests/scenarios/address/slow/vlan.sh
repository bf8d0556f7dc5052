# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# VLANs on the two ports cross, by IPv4 and by link-local
rig rxe
for n in 0 1; do ip link add link eth$n name eth$n.7 up type vlan id 7; done
ip addr add "$A/24" dev eth0.7
ip addr add "$B/24" dev eth1.7
accept_local eth0.7 eth1.7
use_layer

both "$A" loopnic_rma_bw -I 4
CABLE_FILTER='vlan 7 and ip' crossed $((4 * 65536))

wait_until links_ready eth0.7 eth1.7
export FI_OFI_LOOPNIC_PORTS=eth0.7,eth1.7 FI_OFI_LOOPNIC_FAMILY=link-local
both localhost loopnic_rma_bw -I 4
CABLE_FILTER='vlan 7 and ip6' crossed $((4 * 65536))
