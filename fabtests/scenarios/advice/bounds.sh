# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# --min-bytes counts only RDMA that crossed, and --timeout ends the command with a verdict
rig
prepared_ipv4
pingpong=(--pair -- fi_pingpong -e msg -S 16384 -I 8)

flood cable
REPORT='.findings[0].id == "too-few-bytes" and .connections[0].packets >= 16' \
	expect_verdict crossed 1 --min-bytes 400k --ledger ledger "${pingpong[@]}"
stop_flood
crossed $((8 * 16384))
between $((2 * 8 * 16384 * 3 / 4)) $((a_to_b + b_to_a)) "$(gojq .rdma_bytes report.json)" "RDMA bytes"
exits 1 fi_loopnic judge ledger
contains out too-few-bytes
expect_verdict crossed 0 --min-bytes 256k "${pingpong[@]}"
crossed $((8 * 16384))

REPORT='.timed_out and .failures == []' expect_verdict idle 124 --timeout 1 -- sh -c 'trap "" TERM; sleep 100'
within 15
! pgrep -x sleep || fail "the command is still running"
