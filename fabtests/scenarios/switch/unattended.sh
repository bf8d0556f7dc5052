# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a second test waits for the first, within its timeout; a killed one blocks nobody; --quiet prints one line
# Rig: --wiring 0-1-2-3
rig rxe 4
check=(fi_loopnic test --op write --size 4k --direction a_to_b)
one_line() {
	contains out "$1"
	[ "$(cat out err | wc -l)" = 1 ] || fail "that is not one line"
}

"${check[@]}" --all --duration 5m &>first.log &
first=$!
wait_until grep -q '^round 1 of 2: 2 loops' first.log
exits 3 "${NOBODY[@]}" "${check[@]}" --ports rxe2,rxe3 --quiet --timeout 4s
one_line '^CANNOT TELL: .*another test was still using rxe2'

"${NOBODY[@]}" "${check[@]}" --ports rxe0,rxe1,rxe2 --timeout 2m &>second.log &
second=$!
wait_until grep -q 'waiting for another test' second.log
kill -KILL $first
watch_links
wait $second || fail "the second test did not pass: $(cat second.log)"
links_carried "$CALIBRATION_BYTES" 0 1 2
links_idle 3
contains second.log '^rxe0,rxe1 .* PASS'
lacks second.log '^a = '

umask 077
exits 3 "${check[@]}" --ports rxe0,rxe1 --quiet --duration 5m --timeout 8s --prometheus health.prom
one_line '^CANNOT TELL: It ran out of time'
contains health.prom '^loopnic_test_outcome.outcome="undecided". 1$'
[ "$(stat -c %a health.prom)" = 644 ]
