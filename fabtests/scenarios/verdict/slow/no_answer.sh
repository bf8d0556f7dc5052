# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# run points to doctor when lost packets leave an RDM program waiting
rig
cable impair 0 --loss 100% --only rdma --direction b_to_a
fi_loopnic run --json=report.json --pair -- fi_pingpong -e rdm -S 4096 -I 10 &>run.log &
job=$!
wait_until grep -q 'fix: fi_loopnic doctor' run.log
contains run.log '^warning: no-answer: A connection from .* no answer for 7 s'
kill $job
wait $job || true
json 'any(.findings[]; .id == "no-answer") and .verdict != "crossed"' report.json

cable repair 0
REPORT='.findings == []' expect_verdict crossed 0 --pair -- fi_pingpong -e rdm -S 4096 -I 10
crossed 40960
