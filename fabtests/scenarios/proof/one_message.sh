# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# one message is crossed, a brief loop among crossings is partial, and set-up alone is idle
steps() {
	REPORT=".record == \"complete\" and .connection_count == 1 and
		(.connections[0] | .from == \"${SOFT}1\" and .to == \"${SOFT}0\" and .crossed and .pid > 1)" \
		expect_verdict crossed 0 -- loopnic_workload "cm,$ACROSS,1"
	sent_across 1

	REPORT="(.connections | map(.crossed)) == [false, true] and
		(.connections[0] as \$loop | .reason | contains(\"pid \(\$loop.pid) on ${SOFT}0\"))" \
		expect_verdict partial 1 -- loopnic_workload -t "cm,$ACROSS,262144,200" "cm,$INSIDE_A,1"
	sent_across 262144

	REPORT='.connection_count == 3' expect_verdict idle 1 -- loopnic_workload "cm,$ACROSS,0,0,3"
	no_payload_on_cable
	crossed 1
}
on_both_devices steps
