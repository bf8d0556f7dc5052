# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# InfiniBand without IPoIB is probed, diagnosed, saved and tested, and a program crosses by LIDs
# Rig: --speed 2M
card_rig rxe
export LOOPNIC_CARD=ib

watch_cable
exits 0 fi_loopnic list --probe --json
json '[.loops[] | [.a.name, .b.name, .a.netdev, .origin]] == [["rxe0", "rxe1", null, "probed"]]'
crossed 1

quiet_doctor
watch_cable
exits 0 fi_loopnic doctor
contains out '^warning: no-address: .*IPoIB.*provider'
contains out '^ok: rxe0 and rxe1 connected'
crossed 8192

exits 0 fi_loopnic up
contains /run/loopnic/loops '^rxe0,rxe1$'

watch_cable
exits 0 fi_loopnic test --all --op write --size 64k
lacks out 'calibrat|accounted'
[ ! -s err ]
test_crossed 65536

expect_verdict crossed 0 --pair -- ibv_rc_pingpong -d '{dev}' -i '{port}' -n 20
crossed $((20 * 4096))

exits 3 fi_loopnic calibrate
contains out 'not-calibrated: .*include looped traffic'

cable impair 0 --loss 100% --only rdma
exits 0 fi_loopnic list --probe --json
json '.loops == []'
finds no-answer
lacks out firewall
