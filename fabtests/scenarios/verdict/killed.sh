# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# killing run, by SIGKILL too, leaves no descendant and no file behind
rig rxe

# It starts a daemon that has left its parent and its session, and ignores SIGTERM.
# shellcheck disable=SC2016 # the inner shell expands it
stubborn=(sh -c '(setsid sh -c "trap \"\" TERM; echo \$\$ >daemon; exec sleep 100" &); exec sleep 100')

is_gone() { ! kill -0 "$1" 2>/dev/null; }
no_notes() { ! compgen -G '/dev/shm/loopnic-*' >/dev/null; }

# killed_by SIGNAL pid|group RUN_OPTION...
killed_by() {
	rm -f daemon
	setsid fi_loopnic run "${@:3}" -- "${stubborn[@]}" &
	wait_until test -s daemon
	if [ "$2" = pid ]; then kill -"$1" $!; else kill -"$1" -- -$!; fi
	wait $! || true
	wait_until is_gone "$(<daemon)"
	wait_until no_notes
}

killed_by KILL pid --pair
killed_by KILL group
killed_by TERM pid
