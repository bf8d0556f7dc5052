# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# upstream's fi_rma_bw crosses with the one variable, as nobody: each operation, over MSG and RDM
need_upstream
need_rnr_retry
rig
only=("${NOBODY[@]}" env -i "FI_PROVIDER_PATH=$FI_PROVIDER_PATH" "FI_PROVIDER=$LAYER" "$(command -v fi_rma_bw)" -S 4096 -I 64)

for type in msg rdm; do
	for operation in write read writedata; do
		both localhost "${only[@]}" -e $type -o $operation
		lacks err ofi_loopnic
		# Both ends write and read, but only the client sends data with its writes.
		if [ $operation = writedata ]; then crossed 1 $((64 * 4096)); else crossed $((64 * 4096)); fi
	done
done

# With IPv4 addresses that are not prepared, plain verbs passes inside one device.
ipv4 "$B"
both localhost "${only[@]}"
crossed $((64 * 4096))
FI_PROVIDER=verbs both "$A" fi_rma_bw -e msg -S 4096 -I 64
cable_idle
