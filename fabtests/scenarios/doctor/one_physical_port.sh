# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# two devices on one physical port are no loop, though they hear each other
quiet_doctor
for n in 0 1; do
	ip link add link eth0 name mv$n up type macvlan mode bridge
	rdma link add rxe$n type rxe netdev mv$n
done
wait_until links_ready mv0 mv1

finds same-physical-port
refused same-physical-port env FI_PROVIDER="$LAYER" loopnic_listener localhost

rdma link add rxe2 type rxe netdev eth1
exits 0 fi_loopnic list --probe --json --ports rxe0,rxe1
json '.loops == [] and .findings[0].id == "same-physical-port"'
exits 0 fi_loopnic list --probe --json
json '[.loops[] | .a.device, .b.device] == ["rxe0", "rxe2"] and .ambiguous == []'
healthy --ports rxe0,rxe2
