# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# two MPI ranks are crossed and four are partial, with no setting
rig
mpi 2
expect_verdict crossed 0 -- "${mpirun[@]}"
crossed $((2 * 4 * 65536))

mpi 4
REPORT='.next_step | startswith("FI_OFI_LOOPNIC_SAME_PORT=cross fi_loopnic run ")' expect_verdict partial 1 -- "${mpirun[@]}"
crossed $((4 * 4 * 65536))
