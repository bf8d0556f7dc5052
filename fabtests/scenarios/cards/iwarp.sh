# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# with the traits of an iWARP card, run and test give what docs/cards.md says
# Rig: --speed 2M
card_rig siw
card_holds "$(card_rows | grep ^cxgb4)"
card_fails_damage
