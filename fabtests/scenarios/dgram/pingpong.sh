# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# DGRAM endpoints and ofi_rxd cross on a bare rig, with verbs' own data path
rig rxe
datagrams=(fi_pingpong -e dgram -S 512 -I 50 -c)

# Plain verbs passes too, inside one device.
FI_PROVIDER=verbs both localhost "${datagrams[@]}"
cable_idle

FI_PROVIDER=$LAYER both localhost "${datagrams[@]}"
lacks err ofi_loopnic
crossed $((50 * 512))

as_user crossed 0 --pair -- fi_pingpong -p 'verbs;ofi_rxd' -e rdm -S 4096 -I 20
crossed $((20 * 4096))

exits 0 loopnic_dgram rxe0-dgram rxe1-dgram
contains err '^ofi_loopnic: same-port: '
contains err '^ofi_loopnic: not-on-loop: '
