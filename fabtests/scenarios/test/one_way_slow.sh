# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a direction that is much slower than the other gets a note
rig rxe
tc qdisc add dev eth1 root tbf rate 4mbit burst 16k limit 2m
watch_cable
exits 0 fi_loopnic test --op write --direction a_to_b,b_to_a --size 64k
contains out '^note: rxe0,rxe1: b_to_a is much slower than a_to_b'
test_crossed 65536
