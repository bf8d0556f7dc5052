# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# 200 honest runs of 200 are crossed, on rxe and on siw
# Time limit: 1200 s
on_both_devices honest_runs 200
