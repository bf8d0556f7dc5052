# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the provider makes the kernel resolve the peer's MAC, with each family and type of endpoint
# Rig: --cpus 1
rig rxe
trace_macs
use_layer
export FI_OFI_RXM_BUFFER_SIZE=1024

pinned 4096 both localhost loopnic_listener
pinned 4096 both localhost loopnic_rma_bw -e rdm
pinned 512 both localhost fi_pingpong -e dgram -S 512 -I 1
# Both are on side a, and so each sends from its twin.
watch_cable
FI_OFI_LOOPNIC_SAME_PORT=cross FI_OFI_LOOPNIC_SIDE=a resolving both "$LINK_LOCAL_A%eth0" loopnic_rma_bw -e rdm
resolved "eth0>eth1 $MAC_B" "eth1>eth0 $MAC_A"
crossed 1 8192

prepared_ipv4
pinned 4096 both "$A" loopnic_listener
FI_PROVIDER=verbs resolving both "$A" loopnic_listener
resolved "eth0>eth0 $MAC_A"
cable_idle

# With no rules, even a bound source resolves its own MAC for a global IPv6 address, and gets no answer.
ip -batch - <<<$'addr add fd00::100/64 dev eth0 nodad\naddr add fd00::200/64 dev eth1 nodad'
watch_cable
PROGRAM_LIMIT=3 resolving attempt rping -c -I fd00::200 -a fd00::100
resolved "eth1>eth0 $MAC_B"
cable_idle
policy_rules fd00::100 fd00::200
pinned 4096 both fd00::100 loopnic_listener
