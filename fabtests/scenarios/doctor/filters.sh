# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# accept_local, rp_filter, arp_filter and two subnets are each found and cured
rig rxe
quiet_doctor
ipv4 "$B"

finds accept-local
json '.findings[0] | .severity == "error" and (.message | test("link-local addresses are fine"))'
apply_fix
healthy

conf rp_filter 1 all
cured rp-filter
conf arp_filter 1 eth0
cured arp-filter

ip -batch - <<<"addr del $B/24 dev eth1"$'\naddr add 192.168.2.200/24 dev eth1'
cured no-peer-route

conf arp_filter 1 all
cured arp-filter
use_layer
both "$A" loopnic_rma_bw -I 4
CABLE_FILTER=ip crossed $((4 * 65536))
