# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# --max-ber runs until its bound holds, says first how long that takes, and fails when errors prevent it
rig
quick=(fi_loopnic test --op write --direction a_to_b --size '64,64k' --json)

watch_cable
QUIET=1 exits 0 "${quick[@]}" --max-ber 3e-8
contains err 'needs 9.99e\+07 checked bits .* about [0-9]+ s'
json '.bit_error_rate_bound < 3e-8 and .bounds.max_ber == 3e-8 and .verify == "all"'
test_crossed $((99900000 / 8)) 1

cable impair 0 --loss 0.5% --only payload --direction a_to_b --after 600 --seed 1
watch_cable
QUIET=1 exits 1 "${quick[@]}" --max-ber 1e-12 --max-errors 1000000
json 'any(.reasons[]; test("out of reach")) and .bit_error_rate_basis.errors >= 20'
test_crossed 65536 1
