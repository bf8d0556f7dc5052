# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# RDMA crosses between any two ports of a switch, and one sender's faults spare the others
# Rig: --wiring 0-1-2 --ring 256
rig rxe 3
use_layer
cable impair 0 --loss 100% --direction eth0

watch_cable 1 2
FI_OFI_LOOPNIC_PORTS=rxe1,rxe2 both localhost loopnic_rma_bw -I 2
crossed $((2 * 65536))
pings 10
between 0 0 "$(wc -l <requests)" "requests from eth0"

cable repair 0
watch_cable 0 2
FI_OFI_LOOPNIC_PORTS=rxe0,rxe2 both localhost loopnic_rma_bw -I 2
crossed $((2 * 65536))
