# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# ports behind a switch are reported as ambiguous, and up asks for --ports
rig rxe 3

QUIET=1 exits 0 fi_loopnic list --probe --json
json '.loops == [] and (.ambiguous | map(.hears | length)) == [2, 2, 2]'

exits 1 fi_loopnic up
contains err 'ambiguous-loop.*--ports'
exits 0 fi_loopnic up --ports rxe0,rxe2
exits 0 fi_loopnic down
