# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# two runs at once are both crossed, and neither takes the other's bytes or a nested run for its own
rig rxe
prepared_ipv4
flood lo 20

# The other run makes connections that are too brief to poll, from before this run until after it.
watch_cable
fi_loopnic run --json=other.json -- \
	sh -c "until [ -e ended ]; do loopnic_workload cm,$ACROSS,65536,0,2; touch begun; done" &>other.log &
other=$!
wait_until test -e begun
REPORT='.record == "complete" and .rdma_bytes < 1000 and .findings[0].id == "unknown-bytes"' \
	expect_verdict crossed 3 --min-bytes 64k -- sh -c "loopnic_workload cm,$ACROSS,64; rm begun; until [ -e begun ]; do sleep 0.1; done"
sent_across 65536
touch ended
wait $other || fail "$(<other.log)"
json '.verdict == "crossed" and .record == "complete"' other.json

# The inner run's loop is the outer command's too.
judged -- sh -c "loopnic_workload cm,$ACROSS,64; env -i $PREFIX/bin/fi_loopnic run -- $PREFIX/bin/loopnic_workload rc,$INSIDE_A,0; true"
[[ $record == sampled ]] || fail "$verdict, $record. $reason"
sent_across 64
[ "$(echo /dev/shm/loopnic*)" = '/dev/shm/loopnic*' ]
