# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a program that completes over a lossy cable has crossed, and the loss is shown
steps() {
	cable impair 0 --loss 5% --only payload --seed 1 --count 6
	REPORT='.loss.b_to_a > 0 and .loss.a_to_b == 0' expect_verdict crossed 0 --ledger ledger.json -- \
		loopnic_workload "cm,$ACROSS,$MIB"
	sent_across "$MIB"
	[ "$SOFT" = siw ] || json ".loss | .unit == \"packets\" and .b_to_a == $(tally eth1 lost)" report.json
	exits 0 fi_loopnic judge ledger.json
	contains out "${SOFT}1.* -> ${SOFT}0.*were lost"
	cable repair 0
}
on_both_devices steps
