# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the public surface is all there, and all in the man pages
top=$SCENARIOS/../..
rig rxe
ipv4 "$B"

options() { "$@" --help | sed -n 's/^  \(-h, \)\?\(--[a-z-]*\).*/\2/p'; }
keys() { gojq -r "[paths | map(strings) | join(\".\")] | unique[] | \"key $1 \" + ." report.json; }
report() { fi_loopnic "$@" >report.json 2>/dev/null || true; }

{
	fi_info -e | grep -ao 'FI_OFI_LOOPNIC_[A-Z_]*' | sed 's/^/parameter /'
	for command in $(fi_loopnic --help | sed -n 's/^  \([a-z]*\) .*/\1/p'); do
		echo "command $command"
		fi_loopnic "$command" --help | grep -c '^Example: ' >/dev/null
		options fi_loopnic "$command" | sed "s/^/option $command /"
	done
	options "$top/vm/fi_loopnic_vm" | sed 's/^/option fi_loopnic_vm /'
	sed -n 's/.*row(RIG_[A-Z_]*, "\([a-z-]*\)".*/finding \1/p' "$top/include/model/finding.h"
	fi_loopnic --help | sed -n 's/^Exit status: //p' | grep -o '[0-9]' | sed 's/^/status /'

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
diff <(grep -v '^#' "$SCENARIOS/doctor/surface.txt") surface || fail "the surface has changed"

sed 's/\\-/-/g' "$top"/man/*.[17] | grep -E '^\.(B|BI|BR|SS) ' | tr -s ' ",' '\n' | sort -u >documented
missing=$(sed 's/.*[ .]//' surface | sort -u | comm -23 - documented)
[ -z "$missing" ] || fail "the man pages lack: $missing"

exits 2 fi_loopnic test --size 4q
contains err '--size takes .* not "4q"'
exits 2 fi_loopnic list --ports rxe0
exits 2 fi_loopnic doctor --from /dev/null
contains err 'not JSON'
