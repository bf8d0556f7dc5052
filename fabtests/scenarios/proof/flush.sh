# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# small reads on a QP that is connected to itself are a flush, and anything more is a loop
rig rxe
prepared_ipv4
across=rc,$ACROSS,65536

for pin in '' --pin; do
	REPORT='(.connections | map(.flush)) == [true, false]' \
		expect_verdict crossed 0 $pin -- loopnic_workload "$across" "reads,$INSIDE_A,1,0,20"
	sent_across 65536
	lacks err same-port
done
for kind in reads writes; do
	REPORT='all(.connections[]; .flush | not)' expect_verdict partial 1 -- loopnic_workload "$across" "$kind,$INSIDE_A,4096"
	sent_across 65536
done
expect_verdict idle 1 -- loopnic_workload "reads,$INSIDE_A,1"
cable_idle
