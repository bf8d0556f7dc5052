# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# true is idle, and sleep is not credited with another job's crossing
rig
expect_verdict idle 1 -- true
cable_idle

watch_cable
fi_loopnic test --op write --size 64k --duration 60 &>test.log &
job=$!
wait_until test_is_running
expect_unproven "No payload.*Another process" -- sleep 2
crossed 1
# Its own sequence numbers show that it arrived, but the bytes on the wire are mostly the other job's.
REPORT='.rdma_bytes < 2 * 32 * 65536' expect_verdict crossed 0 --pair -- loopnic_rma_bw -I 32
crossed $((32 * 65536))

kill -INT $job
wait $job && fail "the test's counters were not its own, so it cannot pass"
contains test.log 'verdict: unproven.*Another process'

# A job that a shell leaves to the program that it execs is no part of the command.
exits 3 bash -c 'fi_loopnic test --op write --direction a_to_b --size 4k >test.log &
	exec fi_loopnic run -- sh -c "until grep -q verdict test.log; do sleep 0.2; done"'
contains err 'verdict: unproven.*Another process'
