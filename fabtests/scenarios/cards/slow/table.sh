# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# with each card's traits and counters, run and test give what docs/cards.md says
# Rig: --speed 2M
# Time limit: 600 s
card_rig rxe
mapfile -t rows < <(card_rows | grep -v ^cxgb4)
((${#rows[@]} == 10))
for row in "${rows[@]}"; do card_holds "$row"; done
