# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# 1,024 queues each carry checked payload
rig
watch_cable
QUIET=1 exits 0 fi_loopnic test --queues 1024 --threads 2 --op write,send --direction both --size 1k --verify all --json=report.json
json '.connection_count == 1024 and all(.connections[]; .crossed) and
	all(.results[]; .messages >= 2048 and .checked_bytes == .moved_bytes)' report.json
test_crossed $((2 * MIB))
