# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# ten minutes of burn-in pass with flat memory
# Time limit: 900 s
rig
watch_cable
fi_loopnic test --duration 10m --json=report.json >out &
job=$!
resident() { awk '/^VmRSS/ { print $2 }' /proc/$job/status; }

sleep 90
early=$(resident)
sleep 490
late=$(resident)
wait $job && status=0 || status=$?
tail -n 8 out
echo "resident: $early KiB after 90 s, $late KiB after 580 s"
((late <= early + 256 && status == 0))
payload_crossed
