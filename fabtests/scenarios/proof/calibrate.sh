# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# calibrate finds the rows of rxe and siw again, as nobody, and veth stays indirect
calibrates() {
	watch_cable
	QUIET=1 exits 0 "${NOBODY[@]}" fi_loopnic calibrate --json
	gojq -c '.ports[] | {device, sent, received, activity, inside}' out
	crossed "$CALIBRATION_BYTES"
	json ".calibrated and .findings == [] and (.ports | length) == 2 and all(.ports[];
		(.sent | index(\"tx_bytes\")) and (.received | index(\"rx_bytes\")) and
		(.sent + .received | index(\"sent_pkts\") | not) and $1)"
}

rig rxe
calibrates '(.activity | index("sent_pkts")) and (.sent | index("tx_packets"))'
REPORT='.calibrated and .evidence == "physical"' expect_verdict crossed 0 --calibrate -- \
	loopnic_workload "cm,$LINK_LOCAL_B%eth1,$LINK_LOCAL_A%eth0,64"
crossed "$CALIBRATION_BYTES"
rdma -b - <<<$'link delete rxe0\nlink delete rxe1'

rig siw
calibrates '.activity == []'
cable impair 0 --loss 100% --only rdma --direction b_to_a
exits 1 fi_loopnic calibrate
contains out 'not-calibrated: .*could not run'
cable repair 0

veth_ports 2 4
QUIET=1 exits 0 fi_loopnic calibrate --ports rxe2,rxe3 --json
json 'all(.ports[]; .evidence == "indirect")'
ip link add twin link veth2 up type macvlan
rdma link add rxe4 type rxe netdev twin
exits 1 fi_loopnic calibrate --ports rxe2,rxe4
contains out same-physical-port
