# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the fixes for missing root, mixed devices, a netdev with no device and missing nodes work
rig rxe 1
quiet_doctor

finds unknown-port --ports eth0,eth1
exits 1 "${NOBODY[@]}" fi_loopnic up --json --soft rxe --ports eth0,eth1
[ "$(gojq -r '.findings[0].fix' out)" = 'sudo fi_loopnic up --ports eth0,eth1 --soft rxe' ]
apply_fix
now_crosses
exits 0 fi_loopnic down

rdma link add siw1 type siw netdev eth1
both_find mixed-transport
apply_fix
now_crosses

# As in a container that was given no nodes.
mount -t tmpfs none /dev/infiniband
trap 'umount -l /dev/infiniband' EXIT
both_find device-permission
apply_fix
now_crosses
