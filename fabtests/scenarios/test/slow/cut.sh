# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a cut or pulled cable fails within 10 s, and Ctrl-C ends early, each with the results so far
rig

# burn_in_until COMMAND...: runs the command in mid-run, and times the test's end from there.
burn_in_until() {
	local start
	watch_cable
	fi_loopnic test --op write --size 4k,64k --duration 120 --json=report.json --junit junit.xml >out &
	job=$!
	wait_until test_is_running
	sleep 2
	start=$SECONDS
	"$@"
	wait $job && status=0 || status=$?
	elapsed_ms=$(((SECONDS - start) * 1000))
	cat out
	within 10
	json '(.passed | not) and (.results | length) > 0' report.json
	xmllint --noout junit.xml
}

interrupt() { kill -INT "$job"; }
burn_in_until interrupt
[ "$status" = 3 ]
json '.interrupted and .verdict == "crossed"' report.json

burn_in_until cable impair 0 --loss 100% --direction a_to_b
[ "$status" = 1 ]
contains out '^FAIL'
json 'all(.results[]; .passed | not)' report.json
cable repair 0

burn_in_until cable unplug 0
[ "$status" = 1 ]
contains out '^FAIL'
