# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# run points to doctor when a firewall leaves an RDM program waiting
rig
drop eth0 meta l4proto '{ udp, tcp }'
fi_loopnic run --json=report.json --pair -- fi_pingpong -e rdm -S 4096 -I 10 &>run.log &
job=$!
wait_until grep -q 'fix: fi_loopnic doctor' run.log
contains run.log '^warning: no-answer: A connection from .* no answer for 7 s'
kill $job
wait $job || true
json 'any(.findings[]; .id == "no-answer") and .verdict != "crossed"' report.json

nft flush ruleset
REPORT='.findings == []' expect_verdict crossed 0 --pair -- fi_pingpong -e rdm -S 4096 -I 10
crossed 40960
