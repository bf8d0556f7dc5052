# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a failure rolls back, the uplink is refused, and what others changed is left and reported
rig rxe
ipv4 "$B"
ip route add default via 192.168.1.1 dev eth1
remember_host
exits 1 fi_loopnic up
contains err 'uplink'
host_unchanged
ip route del default

rdma link add rxe2 type rxe netdev eth2
remember_host
exits 1 fi_loopnic up --ports rxe0,rxe2
contains err 'no-answer.*Check the cable'
contains out 'Undoing'
contains /run/loopnic/loops '^rxe0,rxe2$'
exits 0 fi_loopnic down
contains out 'Nothing to undo'
host_unchanged

conf rp_filter 1 eth0
exits 0 fi_loopnic up --ports rxe0,rxe1
conf rp_filter 0 eth0
exits 0 fi_loopnic down
contains err 'left-alone.*rp_filter'
[ "$(cat /proc/sys/net/ipv4/conf/eth0/{rp_filter,accept_local})" = $'0\n0' ]

mkdir /run/loopnic
echo '{"format": 2, "changes": []}' >/run/loopnic/journal
exits 1 fi_loopnic down
contains err 'format 2'
[ -s /run/loopnic/journal ]
