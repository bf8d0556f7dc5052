# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the provider, the pin library and the tool take the same loop and sizes from libfabric.conf
[[ $(fi_info --version) != *'libfabric: 1.17'* ]] || skip "libfabric 1.17 reads no file; run it with --libfabric"
rig "$SOFT" 4

# This stays in the guest's throwaway layer.
file=${LD_LIBRARY_PATH:-/lib}
file=${file%/lib}/etc/libfabric.conf
mkdir -p "${file%/*}"
trap 'rm "$file"' EXIT
printf '%s\n' "FI_PROVIDER=$LAYER" FI_OFI_LOOPNIC_PORTS=eth0,eth1 FI_UNIVERSE_SIZE=16 FI_OFI_RXM_BUFFER_SIZE=256 >"$file"
quick=(fi_loopnic test --op write --size 4k --json=report.json)

# Of four ports, only the file says which two are the loop. The usual buffers would not fit.
both localhost prlimit --memlock=$((8 * MIB)) "${NOBODY[@]}" loopnic_rma_bw -e rdm -I 4
crossed $((4 * 65536))
watch_cable
exits 0 "${quick[@]}"
payload_crossed

# A program with no libfabric gets them from the tool.
echo FI_OFI_LOOPNIC_FAMILY=link-local >>"$file"
attempt fi_loopnic run --pin -- printenv FI_OFI_LOOPNIC_FAMILY
contains out '^link-local$'

# --ports holds even against a file that comes before the environment.
sed -i 's/eth0,eth1/eth2,eth3/' "$file"
for prefer in 0 1; do
	export FI_PREFER_SYSCONFIG=$prefer
	watch_cable
	exits 0 "${quick[@]}" --ports eth0,eth1
	payload_crossed
done
watch_cable
exits 0 fi_loopnic run --ports eth0,eth1 --pair -- loopnic_rma_bw -I 4
crossed $((4 * 65536))
