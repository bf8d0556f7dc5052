# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# two Open MPI ranks cross on a bare rig, and four are crossed unless they are allowed to loop
rig
use_layer
export OMPI_MCA_pml=cm OMPI_MCA_mtl=ofi

mpi 2
watch_cable
exits 0 "${NOBODY[@]}" "${mpirun[@]}"
[ "$(grep -c ': 0 wrong' out)" = 2 ]
lacks err ofi_loopnic
crossed $((2 * 4 * 65536))

mpi 4
expect_verdict crossed 0 -- "${mpirun[@]}"
crossed $((6 * 4 * 65536))

FI_OFI_LOOPNIC_SAME_PORT=allow expect_verdict partial 1 -- "${mpirun[@]}"
[ "$(grep -c ': 0 wrong' out)" = 4 ]
lacks err ofi_loopnic:
crossed $((4 * 4 * 65536))
