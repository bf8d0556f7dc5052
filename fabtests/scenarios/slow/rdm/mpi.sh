# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# two Open MPI ranks cross on a bare rig, and four finish with the same-port warning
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
watch_cable
exits 0 "${mpirun[@]}"
[ "$(grep -c ': 0 wrong' out)" = 4 ]
contains err '^ofi_loopnic: same-port: '
crossed $((4 * 4 * 65536))
