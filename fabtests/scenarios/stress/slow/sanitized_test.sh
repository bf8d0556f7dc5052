# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# for the sanitizers: test with several threads, and every byte checked
rig rxe
watch_cable
QUIET=1 exits 0 fi_loopnic test --op write,send --size 4099 --queues 3 --threads 2 --verify all --json=report.json
json 'all(.results[]; .threads == 2)' report.json
payload_crossed
