# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# ports on VLAN trunks that drop untagged frames are found, and tested, by their VLAN
# Rig: --wiring 0-1-2-3
rig rxe 3
for n in 0 1 2; do
	ip link add link eth$n name eth$n.100 up type vlan id 100
	drop eth$n ether type != 8021q
done
wait_until links_ready eth{0,1,2}.100
AS=("${NOBODY[@]}")
qualifies 0 'good good good' --all
links_carried $((2 * CALIBRATION_BYTES)) 0 1 2
watch_cable 0 1
qualifies 0 'good good'
CABLE_FILTER='vlan 100 and udp port 4791' test_crossed 4096
