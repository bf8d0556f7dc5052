# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# when the server is killed in mid-transfer, run ends the client and fails
rig
watch_cable
fi_loopnic run --pair -- loopnic_rma_bw -I 100000 &>run.log &
job=$!
wait_until cable_busy

pkill -KILL -o -x loopnic_rma_bw
start=$SECONDS
wait $job && fail "run should fail"
cat run.log
((SECONDS - start <= 10))
! pgrep -x loopnic_rma_bw || fail "the client was left running"
