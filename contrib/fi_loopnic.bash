# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Completion for fi_loopnic. The options come from --help, so they cannot fall behind.

_fi_loopnic() {
	local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} choices='' prefix='' i

	for ((i = 2; i < COMP_CWORD; i++)); do
		[ "${COMP_WORDS[i]}" = -- ] || continue
		! declare -F _command_offset >/dev/null || _command_offset $((i + 1))
		return
	done

	[[ $word != *,* ]] || prefix=${word%,*},
	case $before in
	--soft) choices='rxe siw' ;;
	--op) choices='write read send fetch_add compare_swap' ;;
	--verify) choices='sample all' ;;
	--queues | --threads | --min-efficiency) ;;
	--direction) choices='a_to_b b_to_a both' ;;
	--ports) choices=$(command ls /sys/class/infiniband /sys/class/net 2>/dev/null | grep -E '^[[:alnum:]_.-]+$') ;;
	--baseline | --from | --capture | --ledger | --junit | --html) compopt -o default ;;
	--server | --tolerance | --to | --size | --duration | --min-bandwidth | --max-latency | --max-errors) ;;
	*)
		if ((COMP_CWORD == 1)); then
			choices="--help --version $("$1" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')"
		else
			[[ ! ${COMP_WORDS[1]} =~ ^(judge|compare)$ ]] || compopt -o default
			choices="--help $("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(--[a-z-]*\).*/\1/p')"
		fi
		;;
	esac
	mapfile -t COMPREPLY < <(compgen -P "$prefix" -W "$choices" -- "${word##*,}")
}

complete -F _fi_loopnic fi_loopnic
