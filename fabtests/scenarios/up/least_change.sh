# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# up makes the least change, a second one makes none, and down restores the host
rig rxe 2
ipv4 "$B"
conf rp_filter 1 eth1
remember_host

exits 1 "${NOBODY[@]}" fi_loopnic up
contains err 'CAP_NET_ADMIN.*Link-local'
exits 0 "${NOBODY[@]}" fi_loopnic up --dry-run
cp out dry-run
host_unchanged

fi_loopnic up >first &
exits 0 fi_loopnic up
wait $!
cat first out | grep -v '^#' | diff - dry-run
diff dry-run - <<END
sysctl -w net/ipv4/conf/eth0/accept_local=1
sysctl -w net/ipv4/conf/eth1/accept_local=1
sysctl -w net/ipv4/conf/eth1/rp_filter=2
END
cat first out | grep 'Nothing needed changing'
[ "$(stat -c '%U %a' /run/loopnic/{loops,journal})" = $'root 644\nroot 600' ]
[ "$(</run/loopnic/loops)" = $'loopnic-loops 1\nrxe0,rxe1' ]

use_layer
both "$A" "${NOBODY[@]}" loopnic_rma_bw -I 4
CABLE_FILTER=ip crossed $((4 * 65536))

exits 0 fi_loopnic down
host_unchanged
