# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# test --all names the port at fault and the direction, in every report; a dead port stops no other
# Rig: --wiring 0-1-2-3
rig rxe 4
cable impair eth2 --loss 2% --only rdma --direction out
qualifies 1 'good good bad good' --pairs all --junit report.xml --html report.html
blames rxe2 'at fault: what rxe2 sends is lost'
links_carried $((3 * CALIBRATION_BYTES)) 0 1 2 3
contains out 'rxe2 is bad'
contains report.html 'best rate from each port'
[ "$(xmllint --xpath 'string(//testcase[@classname="ports"][failure]/@name)' report.xml)" = rxe2 ]
exits 1 fi_loopnic compare report.json
contains out '^drain  *loopnic-vm .*: rxe2 is bad.*what rxe2 sends is lost'
cable repair eth2

cable unplug eth1
wait_until links_are down eth1
qualifies 3 'good unknown good good' --all
contains out 'rxe1 is unknown.* no link.*--ports rxe0,rxe2,rxe3$'
exits 3 fi_loopnic compare report.json --tolerance 100
contains out '^cannot tell .*: rxe1 is unknown'
qualifies 1 'good bad good' --ports rxe0,rxe1,rxe3
links_carried "$CALIBRATION_BYTES" 0 3
links_idle 1 2
exits 1 fi_loopnic compare report.json
contains out '^drain .*: rxe1 is bad.* no link'
contains out '^FAIL: 0 of 1 loop'
