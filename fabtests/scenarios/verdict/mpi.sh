# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# two MPI ranks are crossed, and all twelve pairs of four ranks cross, with no setting
rig
mpi 2
expect_verdict crossed 0 -- "${mpirun[@]}"
crossed $((2 * 4 * 65536))

# Each ordered pair sends 4 times 64 KiB, and a port takes in what its two ranks get from three others.
mpi 4
use_layer
watch_cable
exits 0 "${mpirun[0]}" --mca pml cm --mca mtl ofi "${mpirun[@]:1}"
[ "$(grep -c ': 0 wrong' out)" = 4 ]
lacks err ofi_loopnic
crossed $((6 * 4 * 65536))
