# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# after cable break, a running program gets an error completion, on rxe and on siw
breaks() {
	watch_cable
	fi_loopnic run --pin --timeout 60 --server 'rping -s -S 4096' -- rping -c -S 4096 -a localhost &>rping.log &
	wait_until cable_busy
	cable break 0
	status=0
	wait $! || status=$?
	print_file rping.log
	((status != 124)) || fail "it hung"
	contains rping.log 'cq completion failed status|wait for RDMA_.* state'
	crossed 4096
	cable status 0 | tee state
	contains state '^eth0 broken '
	cable repair 0
}
on_both_devices breaks
