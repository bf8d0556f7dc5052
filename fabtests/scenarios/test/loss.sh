# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# 1% loss and a single dropped packet both fail, and name the counters
rig
quick=(fi_loopnic test --op write --direction a_to_b --size 64k --json)

drop eth1 meta length gt 1000 numgen inc mod 1000000 == 100
QUIET=1 exits 1 "${quick[@]}"
nft list ruleset | grep 'counter packets 1 '
gojq -c '.reasons' out
json '(.passed | not) and any(.errors[]; .benign | not) and any(.reasons[]; test("out_of_seq_request|TCP"))'
nft flush ruleset

drop eth1 meta length gt 1000 numgen inc mod 1000000 == 100
QUIET=1 exits 0 "${quick[@]}" --max-errors 1000
json 'any(.errors[]; .benign | not)'
nft flush ruleset

drop eth1 meta length gt 1000 numgen inc mod 100 == 50
QUIET=1 exits 1 "${quick[@]}"
json 'any(.reasons[]; test("out_of_seq_request|TCP"))'
