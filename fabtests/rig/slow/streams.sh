# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# input stays outside without --stdin, 2>&1 keeps its order, and a closed pipe ends the writer
echo hello | exits 0 --stdin -- cat
[ "$(<out)" = hello ]

echo untouched | {
	"$VM" --timeout 200 -- sh -c 'cat; for n in 1 2 3; do echo out $n; echo err $n >&2; done; sleep 1000 &' >out 2>&1
	cat >rest
}
[ "$(xargs <out)" = 'out 1 err 1 out 2 err 2 out 3 err 3' ]
[ "$(<rest)" = untouched ]

status=0
"$VM" --timeout 200 --stdin -- yes </dev/zero | head -n 1 >out || status=$?
[ $status = 141 ] || fail "status $status, not that of SIGPIPE"
nothing_is_left
