# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a netdev that was left in another namespace is traced and brought back
rig rxe
quiet_doctor
is_gone() { [ ! -e "/sys/class/infiniband/$1" ]; }

ip netns add server
ip link set eth1 netns server
wait_until is_gone rxe1
export FI_OFI_LOOPNIC_PORTS=eth0,eth1
both_find other-netns
contains out 'eth1 is in the network namespace server'
apply_fix
now_crosses
exits 0 fi_loopnic down

unshare --net sleep 200 &
holder=$!
wait_until grep -q sleep /proc/$holder/comm
ip link set eth1 netns $holder
finds other-netns
contains out "namespace of sleep \(pid $holder\)"
apply_fix
now_crosses
