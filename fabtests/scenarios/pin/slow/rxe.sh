# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# every row of docs/programs.md holds on rxe, and none crosses without --pin
# Time limit: 1200 s
rig rxe
check_rows .
