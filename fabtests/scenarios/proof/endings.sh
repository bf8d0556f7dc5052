# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the record survives fork, exec, threads and kill -9, and a child that lives on voids it
steps() {
	local ending
	for ending in exit:0 exec:0 kill:137; do
		REPORT='.record == "complete" and .connection_count == 2' \
			expect_verdict crossed "${ending#*:}" -- loopnic_workload -f -e "${ending%:*}" "cm,$ACROSS,65536"{,}
		sent_across 131072
	done
	expect_verdict crossed 137 -- loopnic_workload -e kill "cm,$ACROSS,1,600"
	sent_across 1
	REPORT='.connection_count == 41' expect_verdict partial 137 -- \
		loopnic_workload -t -e kill "cm,$ACROSS,1,0,10"{,,,} "cm,$INSIDE_A,1"
	sent_across 40
}
on_both_devices steps

expect_verdict partial 1 -- sh -c "loopnic_workload cm,$ACROSS,64; setsid -f loopnic_workload cm,$INSIDE_A,1,100"
sent_across 64
REPORT='.record == "sampled"' expect_unproven 'left a process running.*sleep' -- \
	sh -c "loopnic_workload cm,$ACROSS,64; setsid -f sh -c 'echo \$\$ >child; exec sleep 30'"
sent_across 64
kill "$(<child)"
[ "$(echo /dev/shm/loopnic-*)" = '/dev/shm/loopnic-*' ]
