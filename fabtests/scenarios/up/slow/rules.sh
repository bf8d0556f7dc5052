# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the printed rules equal the made ones, stay ahead of foreign ones, and keep the host reachable
rig siw
ipv4 192.168.2.200
ip -batch - <<END
addr add fd00::a/64 dev eth0 nodad
addr add fd00::b/64 dev eth1 nodad
addr add 10.9.9.9/32 dev lo
rule add pref 1 to 10.9.9.9 prohibit
END
conf rp_filter 1 all
remember_host

ping -qi 0.01 10.9.9.9 &>ping.log &
pinger=$!
exits 0 fi_loopnic up --dry-run
cp out commands
exits 0 fi_loopnic up
host_state | grep -v /run/loopnic >host.up
[ "$(ip rule show | grep -n -e 'lookup local' -e prohibit | cut -d: -f3- | tr -d '\t' | head -n 1)" = 'from all lookup local' ]
ip -details rule show | grep 'lookup local proto kernel'

use_layer
crosses_to() {
	pair loopnic_rma_bw -I 4 -s "$1" -- loopnic_rma_bw -I 4 "$1"
	crossed $((4 * 65536))
}
crosses_to "$A"

exits 0 fi_loopnic down
host_unchanged
kill -INT $pinger
wait $pinger
cat ping.log
lacks ping.log 'ping: |error'

exits 0 fi_loopnic up --steer
cp out steering
crosses_to fd00::a
host_state | grep -v /run/loopnic >host.steered
exits 0 fi_loopnic down --dry-run
cp out undoing
down_restores
sh -e steering
host_state | grep -v /run/loopnic | diff host.steered -
sh -e undoing
host_unchanged

sh -e commands
host_state | grep -v /run/loopnic | diff host.up -
