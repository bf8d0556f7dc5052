# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# one run of doctor names the faults behind a port that is off, and moves addresses off a master
rig rxe
quiet_doctor
ipv4 "$B"
conf rp_filter 1 all
ip -batch - <<<$'link set eth0 mtu 9000\nlink set eth1 arp off\nlink set eth1 down'
cured_at_once 'port-down mtu-mismatch arp-off accept-local rp-filter'
now_crosses "$A"
exits 0 fi_loopnic down

ip -batch - <<END
addr flush dev eth0 scope global
addr flush dev eth1 scope global
link add br0 up type bridge
link set eth0 master br0
addr add $A/24 dev br0
link add link eth1 name guest up type macvlan mode bridge
addr add $B/24 dev guest
END
exits 1 fi_loopnic doctor --json --to "$A"
fix=$(gojq -r '[.findings[].fix | select(test("nomaster"))] | max_by(length)' out)
apply_fix
healthy --to "$A"
now_crosses "$A"
