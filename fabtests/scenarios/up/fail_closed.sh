# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# steered traffic never falls back to lo, when the cable is out or a netdev has been down
rig siw
ipv4 "$B"
ip -batch - <<<$'addr add fd00::a/64 dev eth0 nodad\naddr add fd00::b/64 dev eth1 nodad'
skip_dead_routes() { sysctl -qw net.ipv{4,6}.conf.eth{0,1}.ignore_routes_with_linkdown="$1"; }
trap 'skip_dead_routes 0' EXIT
skip_dead_routes 1
rules() { ip rule show && ip -6 rule show; }
rules >rules.before

unreachable() { ! ping -qc 1 -W 1 "$@" || fail "the ping went through lo"; }

exits 0 fi_loopnic up --ports siw0,siw1
lacks out 'ip -6'
exits 0 fi_loopnic up --steer
use_layer
watch_cable
serve fi_pingpong -e msg -S 4096 -I 1000000
timeout 60 fi_pingpong -e msg -S 4096 -I 1000000 "$A" &>client.log &
client=$!
wait_until cable_busy
cable unplug 0
wait_until links_are down eth0 eth1
before=$(</sys/class/net/lo/statistics/rx_bytes)
unreachable -I "$B" "$A"
unreachable -I fd00::b fd00::a
sleep 1
between 0 4095 $(($(</sys/class/net/lo/statistics/rx_bytes) - before)) "bytes through lo"
crossed 4096
kill $client
stop_server
cable plug 0
wait_until links_are up eth0 eth1

# A plain up mends what --steer made, too.
ip -batch - <<<$'addr del fd00::a/64 dev eth0\naddr del fd00::b/64 dev eth1'
exits 0 fi_loopnic up --steer
ip -batch - <<<$'link set eth1 down\nlink set eth1 up'
wait_until links_are up eth0 eth1
unreachable "$A"
unreachable -I "$B" "$A"
finds blocked-route
apply_fix
watch_cable
ping -qc 1 -s 1000 "$A"
CABLE_FILTER=icmp crossed 1000

exits 0 fi_loopnic down
rules | diff rules.before -
