# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# any signal, at boot or later, and the time limit end the guest and leave nothing behind
# ended_by SIGNAL STATUS CONDITION...
ended_by() {
	local status=0
	env --default-signal "$VM" --stdin -- sh -c 'touch begun; sleep 1000' </dev/zero &
	wait_until 120 "${@:3}"
	kill "-$1" $!
	wait $! || status=$?
	[ $status = "$2" ] || fail "status $status after SIG$1"
	if [ "$1" = KILL ]; then wait_until 10 nothing_is_left; else nothing_is_left; fi
}

booting() { pgrep -f "^qemu-system.*$TMPDIR"; }
ended_by HUP 129 booting
ended_by INT 130 booting
ended_by KILL 137 booting
ended_by TERM 143 test -e begun
exits 124 --timeout 2 -- sleep 1000
nothing_is_left
