# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a cable that is dead one way, or both ways with its link up, fails beside a sound one
rig rxe 4
quick=(fi_loopnic test --op write --size 4k --direction a_to_b --json)
second_fails='[.ports[].health] == ["good", "good", "suspect", "suspect"] and .ports[2].checks[0].result == "fail"'

for way in a_to_b b_to_a; do
	cable impair 1 --direction $way --loss 100%
	watch_cable 0 1
	QUIET=1 exits 1 "${quick[@]}" --all
	json "$second_fails"
	test_crossed 4096 1
	cable repair 1
done

cable impair 1 --loss 100%
QUIET=1 exits 3 "${quick[@]}" --all
json '[.ports[].health] == ["good", "good", "unknown", "unknown"]'
watch_cable 0 1
QUIET=1 exits 1 "${quick[@]}" --ports rxe0,rxe1,rxe2,rxe3
json "$second_fails"
test_crossed 4096 1
