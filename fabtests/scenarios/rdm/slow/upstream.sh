# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# upstream's RDM fabtests that pass by default pass, and cross, with SAME_PORT=cross and both ends on side a
# Time limit: 1200 s
# shellcheck source=fabtests/scenarios/lib/upstream.sh
. "$SCENARIOS/lib/upstream.sh"
rig rxe
prepared_ipv4
PROGRAM_LIMIT=90 # the sweep of every atomic takes over 20 s where both ends spin on one CPU

passed=0 regressions=0
touch server.log
while read -r -u 3 test; do
	read -ra words <<<"$test"
	if FI_OFI_LOOPNIC_SAME_PORT=cross CLIENT=$A passes "$LAYER" "${words[@]}" &>cross.log; then
		sent_across 1 >/dev/null
		echo "pass | $test"
		passed=$((passed + 1))
		continue
	fi
	cross_status=$status
	cp server.log cross_server.log
	if ! passes "$LAYER" "${words[@]}" &>/dev/null; then
		echo "fails by default too ($cross_status, $status) | $test"
	else
		echo "REGRESSION ($cross_status) | $test"
		tail -n 12 cross.log cross_server.log
		regressions=$((regressions + 1))
	fi
done 3< <(paired_tests | grep -vE -- '-e (msg|dgram)|^fi_(dgram|cm_data|msg($|_epoll|_sockets|_pingpong|_bw))')
[ $regressions = 0 ]
# About 40 cases of fabtests 1.17 can pass here, and later releases have more.
((passed >= 30)) || fail "only $passed cases passed"
