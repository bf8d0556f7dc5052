# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# past 256 ports the refusal is quick, and names the limit
# Time limit: 900 s
veth_ports 0 258

exits 3 fi_loopnic doctor
within 5
contains err 'more than 256 RDMA ports'
