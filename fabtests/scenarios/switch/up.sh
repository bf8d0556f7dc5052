# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the provider's fix works on a switch: up saves the group, any two ports cross, and down restores the host
# Rig: --wiring 0-1-2-3
rig "$SOFT" 4
quiet_doctor
remember_host
provider_says ambiguous-loop loopnic_listener localhost
fix=$(sed -n 's/^ofi_loopnic: .* Fix: //p' err)
apply_fix
healthy
now_crosses

# Every port hears each ARP request, and only the right one may answer.
watch_links
a=$(ipv4_of eth0) c=$(ipv4_of eth2) d=$(ipv4_of eth3)
expect_verdict crossed 0 -- loopnic_workload "cm,$a,$c,65536" "cm,$c,$d,65536" "cm,$d,$a,65536"
links_carried 65536 0 2 3
links_idle 1
down_restores

# The saved loops limit every command.
exits 0 fi_loopnic up --ports eth3,eth0,eth2
QUIET=1 exits 0 fi_loopnic list --probe --json
json "[.groups[].ports[].netdev] == [\"eth3\", \"eth0\", \"eth2\"] and [.untested[].port.netdev] == [\"eth1\"]"
qualifies 0 'good good good' --all
links_carried $((2 * CALIBRATION_BYTES)) 0 2 3
links_idle 1
down_restores
