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

# The fix comes when the last probe of an earlier attempt has gone unanswered.
conf arp_ignore 2 all
sysctl -q net.ipv4.neigh.eth1.{mcast_solicit=1,retrans_time_ms=2000}
ping -c 1 -W 0.01 -I eth1 "$A" || true
exits 0 fi_loopnic up --ports rxe0,rxe1
CABLE_FILTER=ip now_crosses "$A"
exits 0 fi_loopnic down
sysctl -q net.ipv4.neigh.eth1.{mcast_solicit=3,retrans_time_ms=1000}
ip neigh flush all

conf arp_ignore 8 all
up_finds arp-ignore
apply_fix
CABLE_FILTER=ip now_crosses "$A"

ip link set eth1 arp off
both_find arp-off
apply_fix
now_crosses
