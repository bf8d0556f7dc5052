# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# link-local GIDs cannot pass a router: --pin replaces them, and the provider gives the index that works
# Rig: --wiring 0-1-2-3 --router
rails 2
[ "$SOFT" = rxe ] || skip "iWARP has no GIDs of its own"
exits 0 fi_loopnic up
watch_links
exits 0 fi_loopnic run --pin --pair -- ibv_rc_pingpong -g 0 -n 20
contains err address-replaced
links_carried $((20 * 4096)) 0 1

datagrams=(fi_loopnic run --timeout 20 --json=report.json --pair -- fi_pingpong -e dgram -S 512 -I 50)
attempt "${datagrams[@]}"
json '[.findings[].id] == ["default-gid"]' report.json
take_next_step
watch_links
exits 0 "${datagrams[@]}"
links_carried $((50 * 512)) 0 1
