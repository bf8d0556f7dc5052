# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# in 25 seeded runs on 3 to 8 ports of a switch, no fault passes and no sound port is bad
# Rig: --wiring 0-1-2-3-4-5-6-7 --speed 1M
# Time limit: 1800 s
rig rxe 8
random_faults 25 0
