# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# ports with a subnet and a gateway each are a group; up keeps the gateways, and the bad link is named
# Rig: --wiring 0-1-2-3 --router
rails 4
quiet_doctor
remember_host
QUIET=1 exits 0 "${NOBODY[@]}" fi_loopnic list --probe --json
json 'all(.ports[]; .uplink | not) and [.groups[] | .origin, (.ports | length)] == ["routed", 4]'
finds "$([ "$SOFT" = rxe ] && echo accept-local || echo local-route)"

exits 0 fi_loopnic up
healthy
watch_links
FI_PROVIDER=$LAYER both localhost loopnic_rma_bw -I 2
links_carried $((2 * 65536)) 0 1
links_idle 2 3

cable impair eth3 --loss 2% --only rdma --direction in
qualifies 1 'good good good bad' --all
blames "${SOFT}3" "at fault: what is sent to ${SOFT}3 is lost"
links_carried $((2 * CALIBRATION_BYTES)) 0 1 2 3

cable impair eth3 --loss 100%
finds no-answer --ports eth0,eth3
contains out 'through a router'
down_restores
