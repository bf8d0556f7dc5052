# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# each of upstream's fabtests on DGRAM or ofi_rxd that passes on plain verbs passes, and crosses, on the layer
# Time limit: 600 s
# shellcheck source=fabtests/scenarios/lib/upstream.sh
. "$SCENARIOS/lib/upstream.sh"
rig rxe
prepared_ipv4

passed=0
touch server.log
compare() { # PROVIDER TEST...
	if passes "$1;ofi_loopnic" "${@:2}" &>layer.log; then
		is_unit_test "$2" || crossed 0 1 >/dev/null
		echo "pass | $*"
		passed=$((passed + 1))
	elif cp server.log layer_server.log && ! passes "$@" &>/dev/null; then
		echo "fails without the layer too ($status) | $*"
	else
		tail -n 12 layer.log layer_server.log
		fail "it passes without the layer: $*"
	fi
}

while read -ra words -u 3; do
	compare verbs "${words[@]}"
done 3< <(paired_tests | sed -n '/dgram/ { s/-S 4096/-S 512/; p }')
compare verbs fi_dgram_pingpong -I 5 -S 512 -k
compare verbs fi_av_test -e dgram -n 1 -g "$B" -s "$A"

# verbs has a prefix on received datagrams alone, which those tests do not allow for. ofi_rxd does.
# With -E, fabtests 2.6 give libfabric no address that could tell the ends apart.
CLIENT_SIDE=b
while read -ra words -u 3; do
	compare 'verbs;ofi_rxd' "${words[@]}" -E
done 3< <(paired_tests | grep -E '^fi_(rdm|rdm_(tagged_)?(pingpong|bw) -I 5|rma_bw -e rdm -o [a-z]+ -I 5)( -S 4096)?$')
((passed >= 5)) || fail "only $passed cases passed"
