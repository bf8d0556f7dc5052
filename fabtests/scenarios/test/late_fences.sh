# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# on siw, checked writes on several queues pass when the reads that fence them are answered late
rig siw
cable impair 0 --delay 3ms --direction b_to_a
watch_cable
QUIET=1 exits 0 fi_loopnic test --op write --size 4k,64k --queues 2 --duration 3s --json=report.json
json 'all(.results[]; .messages > 0 and .checked_bytes == .moved_bytes)' report.json
payload_crossed
