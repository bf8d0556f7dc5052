# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# up takes no address that another host has, doctor names a clash, and --steer works for a group
# Rig: --wiring 0-1-2-3
ip netns add other
ip link set eth3 netns other
ip -n other link set eth3 up
rig "$SOFT" 3
quiet_doctor
remember_host

exits 0 fi_loopnic up --dry-run
first=$(sed -n 's/^ip addr add \(.*\) dev eth0$/\1/p' out)
ip -n other addr add "$first" dev eth3
exits 0 fi_loopnic up --steer
lacks out "${first%/*}\b"
healthy

# Its neighbour in the list sends to the last port.
watch_links
to=$(ipv4_of eth2)
serve rping -s -a "$to" -C 20 -S 4096
exits 0 rping -c -a "$to" -C 20 -S 4096
served
links_carried $((20 * 4096)) 1 2
links_idle 0
down_restores

# The third port hears the pair's ARP too.
exits 0 fi_loopnic up --steer --ports eth0,eth1
contains <(ip neigh show nud permanent) "^$(ipv4_of eth0) dev eth1 lladdr 52:54:00:00:00:0a"
down_restores

exits 0 fi_loopnic up
ip -n other addr add "$(ipv4_of eth1)/29" dev eth3
finds address-in-use
contains out 52:54:00:00:00:0d
apply_fix
healthy
