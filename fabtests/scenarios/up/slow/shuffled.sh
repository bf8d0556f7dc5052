# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# four shuffled cables are paired, and after up an address alone picks its loop
# Rig: --wiring 0-5,1-3,2-7,4-6
rig "$SOFT" 8
pairs='[.loops[] | [.a.netdev, .b.netdev]] == [["eth0","eth5"],["eth1","eth3"],["eth2","eth7"],["eth4","eth6"]]'

QUIET=1 exits 0 "${NOBODY[@]}" fi_loopnic list --probe --json
json "$pairs and .ambiguous == []"

QUIET=1 exits 0 "${NOBODY[@]}" fi_loopnic test --all --op write --size 4k --json
json '.passed and (.results | map(.loop) | unique | length) == 4'

watch_cable 1 3
timeout 60 fi_loopnic test --all --op write --direction a_to_b --size 4k --duration 15 --json=report.json >out &
wait_until test_is_running
cable impair 1 --loss 100% --direction eth1
wait $! && status=0 || status=$?
cable repair 1
((status == 1))
json '.seconds >= 15 and (.loops | map(.passed)) == [true, false, true, true]' report.json

remember_host
exits 0 fi_loopnic up
QUIET=1 exits 0 fi_loopnic list --json
json "$pairs"
cp out loops.json

use_layer
for loop in 0 1 2 3; do
	read -r a b address < <(gojq -r ".loops[$loop] | [.a.netdev[3:], .b.netdev[3:], (.a.addresses[0] | split(\"/\")[0])] | @tsv" loops.json)
	watch_cable "$a" "$b"
	pair "${NOBODY[@]}" loopnic_rma_bw -I 2 -s "$address" -- "${NOBODY[@]}" loopnic_rma_bw -I 2 "$address"
	CABLE_FILTER=ip crossed $((2 * 65536))
done

exits 0 fi_loopnic down --ports eth1,eth3
[ "$(grep -c , /run/loopnic/loops)" = 3 ]

rdma link delete "${SOFT}5"
refused unknown-port loopnic_listener localhost
rdma link add "${SOFT}5" type "$SOFT" netdev eth5

exits 0 fi_loopnic down
host_unchanged
