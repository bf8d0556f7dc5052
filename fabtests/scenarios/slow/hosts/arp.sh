# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# arp_ignore on two subnets, and ARP that is switched off, are found and cured
rig rxe
quiet_doctor
ipv4 192.168.2.200
accept_local
ip -batch - <<<"route add 192.168.2.200 dev eth0"$'\n'"route add $A dev eth1"

for place in 'eth0 eth1' all; do
	# shellcheck disable=SC2086 # one netdev or two
	conf arp_ignore 2 $place
	remember_host
	both_find arp-ignore "$A"
	apply_fix
	CABLE_FILTER=ip now_crosses "$A"
	down_restores
	ip neigh flush all
done

conf arp_ignore 8 all
up_finds arp-ignore
apply_fix
CABLE_FILTER=ip now_crosses "$A"

ip link set eth1 arp off
both_find arp-off
apply_fix
now_crosses
