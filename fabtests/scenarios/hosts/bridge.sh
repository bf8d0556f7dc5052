# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a bridge or a macvlan that takes a port's frames is found and cured
rig rxe
quiet_doctor
ip -batch - <<<$'link add br0 up type bridge\nlink set eth0 master br0'
wait_until links_ready br0

both_find bridge
exits 0 fi_loopnic list --probe
contains out 'no loop: bridge: eth0 is a member of the bridge br0'
up_finds bridge
apply_fix
now_crosses
exits 0 fi_loopnic down

# The addresses of an ordinary macvlan are of no use to rxe, and are passed over.
ip -batch - <<END
link add link eth1 name guest up type macvlan mode bridge
addr add $A/24 dev eth0
addr add $B/24 dev guest
END
accept_local eth0 guest
now_crosses

ip -batch - <<<$'link delete guest\nlink add link eth1 name guest up type macvlan mode passthru'
both_find macvlan
apply_fix
now_crosses
