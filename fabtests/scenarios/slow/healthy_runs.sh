# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a healthy cable passes the default test 20 times of 20
# Time limit: 700 s
rig
for run in {1..20}; do
	watch_cable
	fi_loopnic test --json=report.json >out || { tail out && fail "run $run"; }
	payload_crossed
done
