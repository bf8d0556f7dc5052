# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# with no root and no option, list, doctor, run and test work on a switch, and leave the other links idle
# Rig: --wiring 0-1-2-3
rig rxe 4
quiet_doctor
AS=("${NOBODY[@]}")

watch_links
QUIET=1 exits 0 fi_loopnic list --json
json '.groups == [] and .findings[0].id == "ambiguous-loop"'
QUIET=1 exits 0 "${AS[@]}" fi_loopnic list --probe --json
json '[.groups[].ports[].name] == ["rxe0", "rxe1", "rxe2", "rxe3"] and [.loops[] | .a.name, .b.name] == ["rxe0", "rxe1"]'
healthy
RUN_AS=${AS[*]} expect_verdict crossed 0 --pair -- loopnic_rma_bw -I 2
crossed $((2 * 65536))
qualifies 0 'good good'
links_carried "$CALIBRATION_BYTES" 0 1
links_idle 2 3

qualifies 0 'good good good good' --all
links_carried $((2 * CALIBRATION_BYTES)) 0 1 2 3
# The second round takes its calibration from the first.
json '[.loops[].calibrated] == [true, true, true, true]' report.json
