# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# MPICH crosses with two ranks and with four, with no setting
# Time limit: 600 s
conda_mpi LOOPNIC_MPICH
rig rxe

expect_verdict crossed 0 -- mpiexec -n 2 loopnic_mpi
crossed $((2 * 4 * 65536))
expect_verdict crossed 0 --pin -- mpiexec -n 2 loopnic_mpi
crossed $((2 * 4 * 65536))
expect_verdict crossed 0 --min-bytes 4MiB -- mpiexec -n 2 loopnic_mpi_put
crossed $((4 * MIB)) 1

expect_verdict crossed 0 -- mpiexec -n 4 loopnic_mpi
crossed $((6 * 4 * 65536))
