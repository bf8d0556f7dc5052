# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a source and a destination are a loop, with four active ports and no setting
rig "$SOFT" 4
prepared_ipv4
use_layer

pair loopnic_rma_bw -I 4 -s "$A" -d "${SOFT}0" -- loopnic_rma_bw -I 4 -s "$B" -d "${SOFT}1" "$A"
crossed $((4 * 65536))

export FI_OFI_LOOPNIC_PORTS=" eth2 , ${SOFT}3:1"
watch_cable 2 3
both localhost loopnic_rma_bw -I 4
crossed $((4 * 65536))
