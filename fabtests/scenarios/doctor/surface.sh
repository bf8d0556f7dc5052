# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the JSON documents have every key of the public surface, with the types that the manual gives
# fabtests/cli/surface.sh checks the rest of it, and the man pages.
top=$SCENARIOS/../..
rig rxe
ipv4 "$B"

keys() {
	# shellcheck disable=SC2016 # the variable is jq's
	gojq -r 'paths(. != null) as $path | select($path[-1] | strings) | "\($path[-1]) \(getpath($path) | type)"' report.json >>types
	gojq -r "[paths | map(strings) | join(\".\")] | unique[] | \"key $1 \" + ." report.json
}
report() { fi_loopnic "$@" >report.json 2>/dev/null || true; }

{
	report list --json && keys list
	report doctor --json && keys doctor
	report run --json --capture frames.pcap --ledger ledger -- loopnic_workload "cm,$INSIDE_A,1" && keys run
	report judge --json ledger && keys judge
	report calibrate --json && keys calibrate
	report test --json --op write --direction a_to_b --size 64 && keys test
	report compare --json "$top/fabtests/unit/released/test-1.json" /dev/null --tolerance 0 && keys compare
	report up --json --dry-run && keys up
	report down --json && keys down
} | LC_ALL=C sort -u >surface
# A line may be added to this list, and never taken away.
diff <(grep '^key ' "$SCENARIOS/doctor/surface.txt") surface || fail "the surface has changed"

# A key's type follows it in brackets, or follows the list of keys that it is in.
sed -E 's/\\f[BP]|^\.BR |"//g' "$top"/man/fi_loopnic-{files.5,compare.1} | grep -oE '[a-z0-9_]+(( *, *| and )[a-z0-9_]+)* +\([a-z]+\)' |
	tr -d ',()' | awk '{ for (i = 1; i < NF; i++) print $i, $NF }' | LC_ALL=C sort -u >documented
wrong=$(LC_ALL=C sort -u types | LC_ALL=C comm -23 - documented)
[ -z "$wrong" ] || fail "the manual lacks these keys, or gives another type: $wrong"
