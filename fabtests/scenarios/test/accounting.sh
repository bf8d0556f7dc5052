# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# later duplicates do not cancel a loss, and a brief bystander's packets are not blamed on the cable
rig rxe

# during_test STATUS STEP: runs the step in mid-run, and then ends the test.
during_test() {
	watch_cable
	fi_loopnic test --op write --direction a_to_b --size 64k --duration 60 \
		--json=report.json --junit junit.xml --html page.html >out &
	job=$!
	wait_until test_is_running
	"$2"
	kill -INT $job
	wait $job && status=0 || status=$?
	print_file out
	((status == $1))
	crossed $((2 * CALIBRATION_BYTES)) "$CALIBRATION_BYTES"
}

has_tally() { [ "$(tally eth0 "$1")" = 20 ]; }
lose_then_duplicate() {
	cable impair 0 --loss 100% --only payload --direction a_to_b --count 20
	wait_until has_tally lost
	# Longer than a burst.
	sleep 2
	cable impair 0 --duplicate 100% --only payload --direction a_to_b --count 20
	wait_until has_tally duplicated
}
during_test 1 lose_then_duplicate
json '.loops[0] | .faults.lost == 20 and .faults.duplicated == 20 and .packets.a_to_b.sent == .packets.a_to_b.received' report.json
cable repair 0

send_datagrams() { loopnic_workload "ud,$LINK_LOCAL_A%eth0,$LINK_LOCAL_A%eth0,64,0,3"; }
during_test 3 send_datagrams
contains out '^CANNOT TELL'
contains out 'packet counts decide nothing'
for file in out page.html junit.xml; do lacks $file 'FAIL|<failure|duplicated'; done
