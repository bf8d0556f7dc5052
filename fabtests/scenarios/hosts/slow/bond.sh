# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the members of a bond that has the RDMA device are found, and given devices of their own
quiet_doctor
ip -batch - <<END
link add b0 type bond mode active-backup
link set eth0 down
link set eth1 down
link set eth0 master b0
link set eth1 master b0
link set b0 up
END
rdma link add rxeb type rxe netdev b0
SOFT=rxe
wait_until links_ready b0

up_finds bond
[[ $fix == *'--soft rxe' ]]
export FI_OFI_LOOPNIC_PORTS=eth0,eth1
both_find bond
contains out 'b0 \(eth0, eth1\)'
apply_fix
now_crosses
