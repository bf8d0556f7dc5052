# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# each kind of listener takes each family of client
rig
prepared_ipv4
ip addr add fd00::a/64 dev eth0 nodad
ip addr add fd00::b/64 dev eth1 nodad
policy_rules fd00::a fd00::b
use_layer
targets=("$A" fd00::a "$LINK_LOCAL_A%eth0")

visit() {
	watch_cable
	exits 0 loopnic_listener -S 65536 "$1"
	crossed 65536
}

if [ "$SOFT" = rxe ]; then
	serve loopnic_listener -S 65536 -I 4
	for target in "${targets[@]}" "$B"; do visit "$target"; done
	served
	contains server.log 'listening on ::$'
	contains server.log 'client by rxe1'
else
	pair loopnic_listener -- loopnic_listener localhost
	contains server.log "listening on $A"
fi

for target in "${targets[@]}"; do
	serve loopnic_listener -S 65536 -s "$target"
	for other in "${targets[@]}"; do
		[ "$other" = "$target" ] || exits 1 loopnic_listener "$other"
	done
	visit "$target"
	served
	contains server.log "listening on $target"

	pair loopnic_rma_bw -e rdm -I 2 -s "$target" -- loopnic_rma_bw -e rdm -I 2 "$target"
	crossed $((2 * 65536))
done
