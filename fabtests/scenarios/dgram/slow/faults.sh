# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# DGRAM endpoints that cannot cross say why, and the next step crosses
rig rxe
datagrams=(--pair -- fi_pingpong -e dgram -S 512 -I 50)

REPORT='.findings[0].id == "same-port"' expect_verdict idle 61 --pair -- env FI_OFI_LOOPNIC_SIDE=a "${datagrams[@]:2}"
cable_idle

export FI_PROVIDER='verbs;ofi_rxd'
expect_verdict looped 1 --pair -- fi_pingpong -e rdm -S 4096 -I 20
cable_idle
take_next_step
crossed $((20 * 4096))
unset FI_PROVIDER

replace_link_local
attempt fi_loopnic run --timeout 20 --json=report.json "${datagrams[@]}"
json '.findings[0].id == "default-gid"' report.json
take_next_step
expect_verdict crossed 0 "${datagrams[@]}"
crossed $((50 * 512))

rdma -b - <<<$'link delete rxe0\nlink delete rxe1'
rig siw
FI_PROVIDER=$LAYER refused no-datagrams fi_info -t FI_EP_DGRAM
