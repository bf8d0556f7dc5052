# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# --tclass marks every frame, the calibration's too, and siw says that it cannot
rig rxe
quick=(fi_loopnic test --op 'write,read' --size 4k --json)

# DSCP 26 with ECN, as is usual for RoCE.
watch_cable
QUIET=1 exits 0 "${quick[@]}" --tclass 106 --sl 3
json '.tclass == 106 and .sl == 3 and all(.notes[]; test("slower"))'
CABLE_FILTER='udp port 4791 and ip6[0:2] & 0xff0 == 106 << 4' test_crossed 4096
CABLE_FILTER='udp port 4791 and ip6[0:2] & 0xff0 != 106 << 4' cable_idle

prepared_ipv4
watch_cable
QUIET=1 exits 0 "${quick[@]}" --tclass 96
CABLE_FILTER='udp port 4791 and ip[1] == 96' test_crossed 4096
CABLE_FILTER='udp port 4791 and ip[1] != 96' cable_idle

rdma -b - <<<$'link delete rxe0\nlink delete rxe1'
rig siw
watch_cable
QUIET=1 exits 0 "${quick[@]}" --tclass 96
json 'any(.notes[]; test("--tclass has no effect"))'
CABLE_FILTER='tcp and ip6[0:2] & 0xff0 == 0' test_crossed 4096
