# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# rules and routes that discard, a dead gateway and a duplicate address are found and cured
rig rxe
quiet_doctor
prepared_ipv4

for leftover in "route add blackhole $B" "rule add pref 5 to $B prohibit" "route add $A via 192.168.1.1 dev eth1"; do
	ip -batch - <<<"$leftover"
	remember_host
	both_find blocked-route "$A"
	apply_fix
	CABLE_FILTER=ip now_crosses "$A"
	down_restores
	ip -batch - <<<"${leftover/add/del}"
done

ip addr add "$A/32" dev lo
both_find duplicate-address "$A"
apply_fix
CABLE_FILTER=ip now_crosses "$A"
