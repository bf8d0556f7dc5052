# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the instructions that reading the rig and choosing take, from 2 to 64 ports
# Time limit: 900 s
made=0
for ports in 2 8 32 64; do
	veth_ports "$made" "$ports"
	made=$ports
	callgrind place_endpoint
	FI_PROVIDER=$LAYER FI_OFI_LOOPNIC_PORTS=rxe0,rxe1 "${counted[@]}" fi_info -t FI_EP_MSG >/dev/null
	count=$(instructions counts)
	echo "$ports ports: $count instructions, $((count / ports)) a port"
done
