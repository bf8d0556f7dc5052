# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# each of upstream's quick fabtests that passes on plain verbs passes, and crosses, on the layer
# Time limit: 2400 s
need runfabtests.sh "libfabric's fabtests"
need_rnr_retry
rig
prepared_ipv4
# fi_av_test inserts the five addresses after A's, and the layer takes only those of the loop.
for last in {101..105}; do ip addr add "${A%.*}.$last/24" dev eth0; done
export FI_UNIVERSE_SIZE=16
PROGRAM_LIMIT=20

listed() { sed -n "/^$1=(/,/^)/s/^\t\"\(.*\)\"/\1/p" "$(command -v runfabtests.sh)"; }
is_unit_test() { [[ $1 == *_test && $1 != fi_inject_test ]]; }

# passes PROVIDER TEST...: as runfabtests.sh runs it. The result is in status.
passes() {
	local provider=$1
	# Asked for verbs, libfabric also offers ofi_rxd over DGRAM, which is no fair baseline.
	export FI_PROVIDER=${provider/%verbs/^ofi_rxd}
	shift
	watch_cable
	if is_unit_test "$1"; then
		PROGRAM_LIMIT=120 attempt "$@" -p "$provider"
		return "$status"
	fi
	server_command=("$@")
	timeout -k 2 $PROGRAM_LIMIT "$@" -p "$provider" -s "$A" &>server.log &
	server=$!
	for _ in {1..25}; do server_ready || grep -qE ' 0+:0000 0A ' /proc/net/tcp && break; sleep 0.1; done
	attempt "$@" -p "$provider" -s "$B" "$A"
	[ "$status" = 0 ] || kill "$server" 2>/dev/null
	wait "$server" && [ "$status" = 0 ]
}

regressions=0
touch server.log
while read -r -u 3 test; do
	read -ra words <<<"$test"
	if passes "$LAYER" "${words[@]}" &>layer.log; then
		is_unit_test "${words[0]}" || CABLE_FILTER='udp port 4791' crossed 1 >/dev/null
		echo "pass | $test"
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
	listed functional_tests | sed 's/^fi_\(bw\|flood\|msg_inject\|inject_test\) .*/& -S 64/'
	listed short_tests | sed 's/$/ -S 4096/'
)
[ $regressions = 0 ]
