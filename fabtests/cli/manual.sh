# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# each command's page has just the options of its help, and the findings' page has them all, in order
# cli/completion holds the completion to the same help.

# terms PAGE SECTION: the first word of each term that the section defines.
terms() {
	sed 's/\\-/-/g' "$TOP/man/$1" | awk -v section="$2" '/^\.SH/ { here = $0 == ".SH " section }
		here && last == ".TP" { print $2 } { last = $0 }'
}

diff <(subcommands) <(terms fi_loopnic.1 COMMANDS) || fail "the overview has other commands"
for command in $(subcommands); do
	page=fi_loopnic-$command.1
	fi_loopnic "$command" --help >help
	contains help "man ${page%.1}\$"
	diff <({ options_in help && echo --help; } | sort -u) <({ terms fi_loopnic.1 OPTIONS && terms "$page" OPTIONS; } | sort -u) ||
		fail "$page has other options than the help"
	sed -n '/^\.SH DESCRIPTION/,/^\.EE/p' "$TOP/man/$page" >opening
	contains opening "fi_loopnic $command"
	lacks opening '^\.SH [^D]'
	contains "$TOP/Makefile.am" "man/$page"
done

sed -n 's/.*row(FINDING_[A-Z_]*, "\([a-z-]*\)".*/\1/p' "$TOP/include/model/finding.h" | LC_ALL=C sort >ids
diff ids <(terms fi_loopnic-findings.7 FINDINGS) || fail "the page of findings differs"

fi_loopnic judge --json "$TOP/fabtests/unit/released/ledger-1.json" >report.json || true
diff <(gojq -r '.conditions[].id' report.json) <(terms fi_loopnic-verdicts.7 CONDITIONS) ||
	fail "the page of verdicts has other conditions than the judge"
