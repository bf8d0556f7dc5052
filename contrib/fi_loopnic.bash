# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Completion for fi_loopnic. The words come from the tool's tables of options.

_fi_loopnic() {
	local word=${COMP_WORDS[COMP_CWORD]} choices prefix='' i

	for ((i = 2; i < COMP_CWORD; i++)); do
		[ "${COMP_WORDS[i]}" = -- ] || continue
		! declare -F _command_offset >/dev/null || _command_offset $((i + 1))
		return
	done

	choices=$("$1" __complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" 2>/dev/null)
	case $choices in
	*'<file>'*)
		compopt -o default
		choices=${choices/'<file>'/}
		;;
	'<port>') choices=$(command ls /sys/class/infiniband /sys/class/net 2>/dev/null | grep -E '^[[:alnum:]_.-]+$') ;;
	esac
	[[ $word != *,* ]] || prefix=${word%,*},
	mapfile -t COMPREPLY < <(compgen -P "$prefix" -W "$choices" -- "${word##*,}")
}

complete -F _fi_loopnic fi_loopnic
