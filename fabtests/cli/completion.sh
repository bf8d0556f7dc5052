# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# bash completes the commands, the options that the help lists, and their values
# shellcheck source=contrib/fi_loopnic.bash
. "$TOP/contrib/fi_loopnic.bash"

# The real one works only while readline completes.
compopt() { falls_back=$*; }

# offers EXPECTED WORD...: the last word is the one being typed. "files" stands for their names.
offers() {
	local COMP_WORDS=(fi_loopnic "${@:2}") COMP_CWORD=$(($# - 1)) COMPREPLY=() falls_back=''
	_fi_loopnic fi_loopnic || true # an interactive shell has no set -e
	[ "$falls_back" != '-o default' ] || COMPREPLY+=(files)
	[ "${COMPREPLY[*]}" = "$1" ] || fail "after \"${*:2}\" it offers \"${COMPREPLY[*]}\", not \"$1\""
}

offers "--help --version $(subcommands | xargs)" ''
for command in $(subcommands); do
	fi_loopnic "$command" --help >help
	expected="--help $(options_in help | xargs)"
	! grep -q '^Usage: .* FILE' help || expected+=' files'
	offers "$expected" "$command" --
done

offers 'doctor down' 'do'
offers 'rxe siw' up --soft ''
offers 'write,read' test --op write,r
offers 'rxe0,lo' --ports rxe0,lo
offers files test --html ''
offers '' test --duration ''
offers '' run -- ls --p
