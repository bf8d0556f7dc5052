# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# every recipe for programs also holds once up has given the ports IPv4 addresses
# Time limit: 1200 s
rig
exits 0 fi_loopnic up
AFTER_UP=yes check_rows .
