# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# global IPv6 is refused while it would loop, and crosses with policy rules
rig
ip addr add fd00::a/64 dev eth0 nodad
ip addr add fd00::b/64 dev eth1 nodad
use_layer

refused local-route loopnic_listener fd00::a

policy_rules fd00::a fd00::b
export FI_OFI_LOOPNIC_FAMILY=ipv6
both localhost loopnic_rma_bw -I 4
CABLE_FILTER='ip6 host fd00::a' crossed $((4 * 65536))
