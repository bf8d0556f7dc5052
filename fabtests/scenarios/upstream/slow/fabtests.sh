# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# each of upstream's quick fabtests that passes on plain verbs passes, and crosses, on the layer
# Time limit: 2400 s
# shellcheck source=fabtests/scenarios/lib/upstream.sh
. "$SCENARIOS/lib/upstream.sh"
need_rnr_retry
rig
prepared_ipv4
# fi_av_test inserts the five addresses after A's, and the layer takes only those of the loop.
for last in {101..105}; do ip addr add "${A%.*}.$last/24" dev eth0; done
export FI_UNIVERSE_SIZE=16

passed=0 regressions=0
touch server.log
while read -r -u 3 test; do
	read -ra words <<<"$test"
	if passes "$LAYER" "${words[@]}" &>layer.log; then
		is_unit_test "${words[0]}" || CABLE_FILTER='udp port 4791' crossed 1 >/dev/null
		echo "pass | $test"
		passed=$((passed + 1))
		continue
	fi
	layer_status=$status
	if ! passes verbs "${words[@]}" &>/dev/null; then
		echo "fails on plain verbs too ($layer_status, $status) | $test"
	else
		echo "REGRESSION | $test"
		tail -n 12 layer.log server.log
		regressions=$((regressions + 1))
	fi
done 3< <(
	listed unit_tests | sed "s/SERVER_ADDR/$B/; s/GOOD_ADDR/$A/"
	paired_tests | grep -v dgram
)
[ $regressions = 0 ]
# About 60 cases of fabtests 1.17 can pass here, and later releases have more.
((passed >= 50)) || fail "only $passed cases passed"
