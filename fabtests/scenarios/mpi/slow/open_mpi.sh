# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Open MPI 5 crosses; a put through shared memory is not crossed, and the next step crosses
# Time limit: 600 s
conda_mpi LOOPNIC_OPEN_MPI
rig rxe
mpirun=(mpirun --allow-run-as-root --oversubscribe --mca mpi_yield_when_idle 1)

expect_verdict crossed 0 -- "${mpirun[@]}" -n 2 loopnic_mpi
crossed $((2 * 4 * 65536))

REPORT='.findings[-1].id == "shared-memory"' expect_verdict unproven 3 -- "${mpirun[@]}" -n 2 loopnic_mpi_put
cable_idle "$MIB"
take_next_step
crossed $((4 * MIB)) 1

# These puts cross, but version 5 keeps each window's state in shared memory, and the two look alike.
FI_OFI_LOOPNIC_SAME_PORT=cross expect_unproven 'shared memory' -- "${mpirun[@]}" -n 4 loopnic_mpi_pairs
crossed $((6 * 4 * 36000))
