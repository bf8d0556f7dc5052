# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a healthy cable passes the test 20 times of 20, with 8 queues and 256-entry rings
# Rig: --ring 256
# Time limit: 1200 s
rig
for run in {1..20}; do
	watch_cable
	fi_loopnic test --queues 8 --json=report.json >out || { tail -n 20 out && fail "run $run"; }
	gojq -r '"\(.seconds) s, \(.loops[0].retries) retries"' report.json
	payload_crossed
done
