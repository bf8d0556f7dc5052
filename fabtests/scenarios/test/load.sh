# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# many queues and threads carry every operation, with every byte and every atomic's value checked
rig rxe
watch_cable
QUIET=1 exits 0 fi_loopnic test --op all,fetch_add,compare_swap --size 4099 --queues 7 --threads 2 --verify all --json=report.json
json '.connection_count == 7 and all(.connections[]; .crossed) and (.results | length) == 15 and
	all(.results[]; .queues == 7 and .threads == 2 and .checked_bytes == .moved_bytes and
		(.size == 8) == (.op | test("_")))' report.json
payload_crossed
