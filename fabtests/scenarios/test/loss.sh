# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# one lost packet or one wrong byte fails a cable, and packets that are only late do not
rig
quick=(fi_loopnic test --op write --direction a_to_b --size 64k --json)
# The calibration sends some 550 frames of payload each way.
once=(100% --only payload --direction a_to_b --count 1)
watch_cable

cable impair 0 --loss "${once[@]}" --after 100
QUIET=1 exits 1 "${quick[@]}"
json '.loops[0].faults.lost == 1 and any(.errors[]; .benign | not) and
	any(.reasons[]; test("out_of_seq_request|TCP")) and all(.results[]; .passed | not)'

cable impair 0 --loss "${once[@]}" --after 700
QUIET=1 exits 0 "${quick[@]}" --waive delivery
json '.loops[0].checks[] | select(.id == "delivery") | .result == "waived" and (.reason | test("lost: 1 "))'

cable impair 0 --loss "${once[@]}" --after 700
QUIET=1 exits 0 "${quick[@]}" --max-errors 1
json '.loops[0].faults.lost == 1 and .bit_error_rate_basis.errors == 1'

cable impair 0 --reorder 100% --only payload --direction a_to_b --count 3 --after 700
QUIET=1 exits 0 "${quick[@]}"
json '.loops[0].retries > 0 and all(.errors[]; .benign)'

cable impair 0 --corrupt-payload "${once[@]}" --after 700
QUIET=1 exits 1 "${quick[@]}"
[ "$(tally eth0 payload_corrupted)" = 1 ]
json '.results[0] | .wrong_bytes == 1 and .first_wrong.kind == "flipped" and (.reason | test("offset [0-9]+"))'
test_crossed 65536 1
