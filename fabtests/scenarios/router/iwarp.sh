# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# iWARP crosses a router, by rules whose routes keep the gateways
# Rig: --wiring 0-1-2-3 --router
SOFT=siw
rails 3
remember_host
exits 0 fi_loopnic up
contains out 'route add 10.0.2.1 via 10.0.0.0 dev eth0'
qualifies 0 'good good good' --all
links_carried $((2 * CALIBRATION_BYTES)) 0 1 2
down_restores
