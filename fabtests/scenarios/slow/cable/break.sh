# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# after cable break, each kind of request gets an error completion; repair ends that
fails() { # PERFTEST_COMMAND...
	watch_cable
	fi_loopnic run --pin --pair --timeout 60 -- "$@" -F -R -D 100 &>perftest.log &
	wait_until cable_busy
	cable break 0
	wait $! || true
	contains perftest.log 'Completion with error'
	crossed 1
	cable repair 0
}

each_kind() {
	fails ib_write_bw -s 65536
	fails ib_write_bw -s 64
	fails ib_read_bw -s 4096
	fails ib_send_bw -s 4096
	now_crosses
}
on_both_devices each_kind
