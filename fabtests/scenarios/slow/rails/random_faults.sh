# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# in 25 seeded runs on 3 to 8 routed ports, just the port with the fault is bad
# Time limit: 1800 s
rails 8
exits 0 fi_loopnic up
random_faults 25 25
