# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Open MPI's put through shared memory is not crossed, and the fix sends it over the cable
rig rxe
mpi 2

REPORT='.findings[-1].id == "shared-memory" and .findings[-1].fix == .next_step' \
	expect_unproven 'shared memory' -- "${mpirun[@]/%loopnic_mpi/loopnic_mpi_put}"
cable_idle "$MIB"
take_next_step
json '.verdict == "crossed"' report.json
crossed $((4 * MIB)) 1
