# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a flood is never taken for the command's payload, and costs a recorded run nothing
steps() {
	flood cable
	expect_verdict idle 1 -- loopnic_workload "cm,$ACROSS,0,300"
	no_payload_on_cable
	CABLE_FILTER='ip6 and udp' crossed 0 50000
	expect_verdict looped 1 -- loopnic_workload "cm,$ACROSS,0,300" "cm,$INSIDE_B,4096"
	no_payload_on_cable
	expect_verdict crossed 0 -- loopnic_workload "cm,$ACROSS,64,300"
	sent_across 64
	stop_flood

	flood lo
	expect_verdict crossed 0 -- loopnic_workload "cm,$ACROSS,64,200"
	sent_across 64
	stop_flood
}
on_both_devices steps
