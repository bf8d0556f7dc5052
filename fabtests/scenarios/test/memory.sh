# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the payload is registered with relaxed ordering, and lies in huge pages where there are some
rig rxe
echo 8 >/proc/sys/vm/nr_hugepages
trap 'echo 0 >/proc/sys/vm/nr_hugepages' EXIT
mount -t tracefs none /sys/kernel/tracing 2>/dev/null || true
cd /sys/kernel/tracing
echo 'p:registered rxe_reg_user_mr length=%dx:u64 access=%r8:x32' >kprobe_events
echo 1 >events/kprobes/registered/enable
cd "$OLDPWD"

watch_cable
fi_loopnic test --op write --direction a_to_b --size 1M --duration 60 >out &
job=$!
wait_until test_is_running
contains /proc/meminfo 'HugePages_Free: +4$'
kill -INT $job
wait $job || (($? == 3))
test_crossed "$MIB" 1

cp /sys/kernel/tracing/trace registered
echo 0 >/sys/kernel/tracing/events/kprobes/registered/enable
: >/sys/kernel/tracing/kprobe_events
# IB_ACCESS_RELAXED_ORDERING is bit 20. What orders and checks the payload is without it.
contains registered "length=$((4 * MIB)) access=0x100007"
contains registered 'length=4096 access=0x7'
