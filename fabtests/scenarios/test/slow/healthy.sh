# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a healthy cable passes the default test 20 times of 20 on rxe and on siw, with no warning
# Time limit: 1200 s

passes_every_time() {
	for _ in {1..20}; do
		watch_cable
		QUIET=1 exits 0 fi_loopnic test --json=report.json
		json '.passed and .findings == [] and .notes == []' report.json
		payload_crossed >/dev/null
	done
	echo "$SOFT: 20 of 20 passed"
}
on_both_devices passes_every_time
