# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# two bad ports of eight are both found, wherever they are; so is a link that works one way, and a slow one
# Rig: --wiring 0-1-2-3-4-5-6-7 --speed 1M
# Time limit: 900 s
rig rxe 8
for pair in '2 3' '2 4' '1 6'; do
	expected=(good good good good good good good good)
	for n in $pair; do
		cable impair "eth$n" --loss 2% --only rdma --direction out
		expected[n]=bad
	done
	qualifies 1 "${expected[*]}" --all
	for n in $pair; do blames "rxe$n" "at fault: what rxe$n sends is lost"; done
	links_carried "$CALIBRATION_BYTES" {0..7}
	cable repair 0
done

cable impair eth7 --loss 100% --direction out
qualifies 1 'good good good good good good good bad' --all
blames rxe7 'at fault: what rxe7 sends is lost'
cable repair 0

cable impair eth1 --rate 3Mbit --direction in
qualifies 1 'good bad good good' --ports rxe0,rxe1,rxe2,rxe3 --direction a_to_b,b_to_a --min-bandwidth 4M
blames rxe1 'at fault: what is sent to rxe1 is slow'
cable repair 0

# With two faults among three ports, no loop passes.
cable impair eth0 --loss 2% --only rdma
cable impair eth1 --loss 2% --only rdma
qualifies 1 'suspect suspect suspect' --ports rxe0,rxe1,rxe2
contains out 'cannot tell which end'
