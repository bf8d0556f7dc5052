# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# write, read, writedata and send cross with every byte right
rig
prepared_ipv4
use_layer

operations=(write read send)
[ "$SOFT" = siw ] || operations+=(writedata) # iWARP has no immediate data
for operation in "${operations[@]}"; do
	both "$A" loopnic_rma_bw -o "$operation" -S 65536 -I 4
	crossed $((4 * 65536))
done
