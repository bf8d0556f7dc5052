# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# one run of doctor names all the faults, also of addresses on stacked netdevs
rig rxe
quiet_doctor
ip -batch - <<END
link add link eth0 name eth0.5 up type vlan id 5
link add br0 up type bridge
link set eth0.5 master br0
addr add $A/24 dev br0
link add link eth1 name eth1.5 type vlan id 5
addr add $B/24 dev eth1.5
link set eth1.5 arp off mtu 1400
END

cured_at_once 'bridge port-down arp-off mtu-mismatch accept-local'
now_crosses "$A"
