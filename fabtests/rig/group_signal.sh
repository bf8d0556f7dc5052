# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a signal to the whole process group, as timeout sends it, ends the rig even if its children die first
cpu=$(taskset -cp $$ | sed -E 's/.*: ([0-9]+).*/\1/')
taskset -c "$cpu" timeout -k 30 200 "$VM" --cpus 1 --memory 256M -- sleep 1000 &
limiter=$!
wait_until 120 pgrep -f "^qemu-system.*$TMPDIR"
rig=$(pgrep -P $limiter)

# As on a busy machine: the rig's shell shares one processor with its children, and runs last.
chrt --idle -p 0 "$rig"
status=0
kill -ALRM $limiter
wait $limiter || status=$?
[ $status = 124 ] || fail "status $status, so it needed SIGKILL"
nothing_is_left
