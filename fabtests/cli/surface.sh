# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the public surface is all there, and all in the man pages
# JSON keys need real runs, so the scenario doctor/surface checks that those are there.
listed=$TOP/fabtests/scenarios/doctor/surface.txt

{
	FI_PROVIDER_PATH=$PREFIX/lib/libfabric fi_info -e | grep -ao 'FI_OFI_LOOPNIC_[A-Z_]*' | sed 's/^/parameter /'
	for command in $(subcommands); do
		echo "command $command"
		fi_loopnic "$command" --help >help
		contains help '^Example: '
		options_in help | sed "s/^/option $command /"
	done
	"$TOP/vm/fi_loopnic_vm" --help >help
	options_in help | sed 's/^/option fi_loopnic_vm /'
	sed -n 's/.*row(FINDING_[A-Z_]*, "\([a-z-]*\)".*/finding \1/p' "$TOP/include/model/finding.h"
	fi_loopnic --help | sed -n 's/^Exit status: //p' | grep -o '[0-9]' | sed 's/^/status /'
} | LC_ALL=C sort -u >surface
# A line may be added to this list, and never taken away.
diff <(grep -vE '^(#|key )' "$listed") surface || fail "the surface has changed"

sed 's/\\-/-/g' "$TOP"/man/*.[157] | grep -oE '^\.(B|BI|BR|SS) .*|\\fB[a-z0-9_]+' | sed 's/^\\fB//' |
	tr -s ' ",' '\n' | sort -u >documented
missing=$(sed '/^#/d; s/.*[ .]//' "$listed" | sort -u | comm -23 - documented)
[ -z "$missing" ] || fail "the man pages lack: $missing"
