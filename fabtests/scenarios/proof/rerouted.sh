# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a siw connection whose route changes is never crossed, however little went the other way
rig siw
prepared_ipv4

REPORT='.connections[0].crossed == null' expect_unproven 'may have gone another way' -- \
	loopnic_workload -x "$TO_LO" -x "$FROM_LO" "cm,$ACROSS,1000"
sent_across 2000
((b_to_a < 3000)) || fail "one of the three messages should have gone through lo"

# Neither another network's route matters, nor any rule to a link-local connection.
expect_verdict crossed 0 -- loopnic_workload -x 'ip route add 10.9.0.0/16 dev eth0' "cm,$ACROSS,1000"
sent_across 2000
expect_verdict crossed 0 -- loopnic_workload -x "ip -6 ${TO_LO#ip}" "cm,$LINK_LOCAL_B%eth1,$LINK_LOCAL_A%eth0,1000"
crossed 1 2000

# Nobody can be asked whether the QP of a killed process was connected.
REPORT='.record == "sampled"' expect_verdict crossed 137 -- loopnic_workload -s -e kill "cm,$ACROSS,64"
sent_across 64
