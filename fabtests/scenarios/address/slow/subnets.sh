# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# two subnets cross once there are routes, and several addresses pair by subnet
rig rxe
ipv4 192.168.2.200
accept_local
use_layer

serve loopnic_listener -S 65536
attempt loopnic_listener "$A"
said no-peer-route

ip route add 192.168.2.200 dev eth0
ip route add "$A" dev eth1
watch_cable
exits 0 loopnic_listener -S 65536 "$A"
served
crossed 65536

ip addr add 10.1.0.1/24 dev eth0
ip addr add 10.1.0.2/24 dev eth1
both localhost loopnic_rma_bw -I 4
CABLE_FILTER='ip host 10.1.0.1 and ip host 10.1.0.2' crossed $((4 * 65536))
