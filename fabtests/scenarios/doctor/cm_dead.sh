# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# rdma_cm that is dead after a link flap is found, and cured by a new device
! kernel_before 6.12 || skip "rxe survives a link flap on kernel $(uname -r); run it with --kernel 6.12"
rig rxe
quiet_doctor
prepared_ipv4
healthy

for netdev in eth0 eth1; do
	ip link set $netdev down
	ip link set $netdev up
done
wait_until links_ready eth0 eth1
! fi_loopnic run --timeout 10s --pair -- fi_pingpong -e msg -S 64 -I 1 || skip "rxe survives a link flap on kernel $(uname -r)"
finds cm-dead
gojq -r '.findings[] | select(.id == "cm-dead").fix' out | sh
healthy
