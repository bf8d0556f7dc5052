# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a program of each kind crosses with --pin, as an ordinary user with no IPv4 address, and not without
rig
check_rows 'rping|rdma_server|ib_write_bw|libfabric'
