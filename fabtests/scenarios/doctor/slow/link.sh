# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# MTUs, a wrong neighbour, low memlock, a link that is off and a pulled cable are found
rig rxe
quiet_doctor
prepared_ipv4

ip link set eth0 mtu 9000
cured mtu-mismatch

ip neigh replace "$A" lladdr 52:54:00:00:00:0b dev eth1 nud permanent
refused wrong-neighbour env FI_PROVIDER="$LAYER" loopnic_listener "$A"
cured wrong-neighbour

AS=("${NOBODY[@]}")
ulimit -Sl 8
finds memlock
json 'any(.findings[]; .id == "memlock" and .severity == "error")'
ulimit -Sl 8192
cured memlock
AS=()

cable unplug 0
wait_until links_are down eth0 eth1
finds port-down
contains out 'Plug in the cable'
cable plug 0
wait_until links_are up eth0 eth1

ip link set eth1 down
finds port-down
apply_fix
wait_until links_ready eth0 eth1
QUIET=1 attempt fi_loopnic doctor --json
json 'all(.findings[]; .id != "port-down")'
