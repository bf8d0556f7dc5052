# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# run --pin, test and up --steer make the kernel resolve the peer's MAC
# Rig: --cpus 1
rig rxe
trace_macs
ipv4 "$B"
rping=(--server 'rping -s -C 2 -S 4096' -- rping -c -C 2 -S 4096 -a "$A")
pingpong=(-g 1 -n 2 -s 1024 -e)

resolving expect_verdict looped 1 "${rping[@]}"
resolved "eth0>eth0 $MAC_A"
cable_idle
pinned 4096 expect_verdict crossed 0 --pin "${rping[@]}"

for program in ibv_rc_pingpong ibv_ud_pingpong; do
	resolving expect_verdict looped 1 --pair -- $program "${pingpong[@]}"
	resolved "eth0>eth0 $MAC_A"
	cable_idle
	pinned 2048 expect_verdict crossed 0 --pin --pair -- $program "${pingpong[@]}"
done

# Its calibration loops on purpose.
watch_cable
QUIET=1 resolving exits 0 fi_loopnic test --op write --size 4k
resolved "eth0>eth0 $MAC_A" "eth0>eth1 $MAC_B" "eth1>eth0 $MAC_A" "eth1>eth1 $MAC_B"
test_crossed 4096

exits 0 fi_loopnic up --steer --ports rxe0,rxe1
pinned 4096 pair rping -s -C 2 -S 4096 -- rping -c -C 2 -S 4096 -a "$A"
exits 0 fi_loopnic down
