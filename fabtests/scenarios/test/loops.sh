# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# each of two cables gets its own result, and a pulled one does not stop the other
rig "$SOFT" 4
exits 0 fi_loopnic up
quick=(fi_loopnic test --op write --direction a_to_b --size 4k --json=report.json --junit junit.xml)
second_fails() {
	json '[.loops[] | [.a.netdev, .passed]] == [["eth0", true], ["eth2", false]] and .a.netdev == "eth2" and
		.loops[0].verdict == "crossed" and .loops[0].bit_error_rate_bound > 0 and
		all(.results[]; .passed == (.loop | endswith("1")))' report.json
	contains out "^${SOFT}0,${SOFT}1 .* PASS"
	contains out "^${SOFT}2,${SOFT}3 .* FAIL"
	[ "$(xmllint --xpath 'concat(//testsuite[1]/@failures, " ", count(//testsuite[2]/testcase[1]/failure))' junit.xml)" = '0 1' ]
	test_crossed 4096 1
}

cable impair 1 --loss 100% --only payload --direction a_to_b --after 100 --count 5
watch_cable 0 1
exits 1 "${quick[@]}" --all
second_fails
json '.loops[1] | .faults.lost == 5 and .bit_error_rate_bound > 0' report.json
cable repair 1

cable unplug 1
wait_until links_are down eth2 eth3
watch_cable
exits 1 "${quick[@]}" --all
second_fails
contains out 'Nothing was run: port-down'

exits 1 "${quick[@]}" --ports eth2,eth3
json ".left_out == [\"${SOFT}0,${SOFT}1\"] and .results == [] and (.passed | not)" report.json
contains out 'left out'
