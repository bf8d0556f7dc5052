# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# ten minutes of burn-in pass with flat memory
# Time limit: 900 s
rig
# A huge page would add 2 MiB that the program never asked for.
echo never >/sys/kernel/mm/transparent_hugepage/enabled
watch_cable
fi_loopnic test --duration 10m --json=report.json >out &
job=$!
# status has only an estimate.
anonymous() { awk '/^Anonymous/ { print $2 }' /proc/$job/smaps_rollup; }

sleep 90
early=$(anonymous)
sleep 490
late=$(anonymous)
wait $job && status=0 || status=$?
tail -n 8 out
echo "anonymous memory: $early KiB after 90 s, $late KiB after 580 s"
((late <= early + 256 && status == 0))
payload_crossed
