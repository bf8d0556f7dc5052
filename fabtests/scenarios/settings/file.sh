# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# settings in libfabric.conf count, and are fixed there
[[ $(fi_info --version) != *'libfabric: 1.17'* ]] || skip "libfabric 1.17 reads no file; run it with --libfabric"
rig
quiet_doctor

# This stays in the guest's throwaway layer.
file=${LD_LIBRARY_PATH:-/lib}
file=${file%/lib}/etc/libfabric.conf
mkdir -p "${file%/*}"
trap 'rm "$file"' EXIT
printf '%s\n' FI_PROVIDER=ofi_loopnic >"$file"
refused bad-setting loopnic_listener localhost
cured bad-setting

echo FI_VERBS_IFACE=eth0 >>"$file"
refused verbs-filter loopnic_listener localhost
cured verbs-filter

for setting in FI_OFI_LOOPNIC_SIDE=c:bad-setting FI_OFI_LOOPNIC_SIDE=a:same-port; do
	echo "${setting%:*}" >>"$file"
	refused "${setting#*:}" loopnic_listener "$LINK_LOCAL_A%eth0"
	eval "$(sed -n 's/^ofi_loopnic: .* Fix: //p' err)"
	lacks "$file" SIDE
done

both localhost loopnic_rma_bw -I 4
contains out "^$LAYER on"
crossed $((4 * 65536))
