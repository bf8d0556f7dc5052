# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# on siw, two ends that read from each other at once do not block each other
rig siw
# With this delay, both ends have sent all the reads that they may before either gets one.
cable impair 0 --delay 20ms
watch_cable
QUIET=1 exits 0 fi_loopnic test --op read --direction both --size 64,4k --json
json '.passed and all(.results[]; .messages > 0)'
test_crossed 4096
