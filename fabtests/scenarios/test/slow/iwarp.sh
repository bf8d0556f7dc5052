# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# on siw, duplicates and lost acknowledgements fail a cable, and atomics are refused
rig siw
quick=(fi_loopnic test --op 'write,send' --direction a_to_b --size 64k --queues 2 --verify all --json)
watch_cable

cable impair 0 --duplicate 1% --only rdma --seed 1
QUIET=1 exits 1 "${quick[@]}"
json '.loops[0].faults | .duplicated > 0 and .lost == 0'

cable impair 0 --loss 2% --only rdma --direction b_to_a --after 20 --seed 1
QUIET=1 exits 1 "${quick[@]}"
json '.loops[0] | .faults.lost > 0 and .packets.b_to_a.sent > .packets.b_to_a.received'
json 'all(.results[]; .wrong_bytes == 0 and .checked_bytes == .moved_bytes)'
test_crossed 65536 1

exits 1 fi_loopnic test --op fetch_add
contains out 'Nothing was run: siw0 has no atomics'
