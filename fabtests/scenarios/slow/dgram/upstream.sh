# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# each of upstream's DGRAM fabtests that passes on plain verbs passes, and crosses, on the layer
# Time limit: 600 s
# shellcheck source=fabtests/scenarios/lib/upstream.sh
. "$SCENARIOS/lib/upstream.sh"
rig rxe
prepared_ipv4

passed=0
touch server.log
while read -r -u 3 test; do
	read -ra words <<<"$test"
	if passes "$LAYER" "${words[@]}" &>layer.log; then
		crossed 0 1 >/dev/null
		echo "pass | $test"
		passed=$((passed + 1))
	elif cp server.log layer_server.log && ! passes verbs "${words[@]}" &>/dev/null; then
		echo "fails on plain verbs too ($status) | $test"
	else
		tail -n 12 layer.log layer_server.log
		fail "it passes on plain verbs: $test"
	fi
done 3< <(paired_tests | sed -n '/dgram/ { s/-S 4096/-S 512/; p }')
((passed >= 3)) || fail "only $passed cases passed"
