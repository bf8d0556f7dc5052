# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# SAME_PORT=cross works on IPv4, with a hook and with progress threads, and says what keeps it from working
rig
use_layer
export FI_OFI_LOOPNIC_SAME_PORT=cross
on_a=(env FI_OFI_LOOPNIC_SIDE=a)

refused same-port "${on_a[@]}" loopnic_rma_bw -e msg "$LINK_LOCAL_A%eth0"
refused verbs-filter env FI_VERBS_IFACE=eth0 loopnic_rma_bw -e rdm

# Enough for one endpoint's buffers, and not for its twin's too.
refused memlock prlimit --memlock=$((64 * MIB)) "${NOBODY[@]}" loopnic_rma_bw -e rdm
needed=$(sed -n 's/.*--memlock=//p' err)
both "$LINK_LOCAL_A%eth0" prlimit --memlock="$needed" "${NOBODY[@]}" "${on_a[@]}" loopnic_rma_bw -e rdm -o read -I 4
crossed $((2 * 4 * 65536)) 1

serve env FI_OFI_LOOPNIC_SIDE=b FI_OFI_LOOPNIC_SAME_PORT= loopnic_rma_bw -e rdm
refused port-in-use loopnic_rma_bw -e rdm
stop_server

prepared_ipv4
for setting in FI_HOOK=noop FI_OFI_RXM_DATA_AUTO_PROGRESS=1; do
	watch_cable
	exits 0 env $setting loopnic_promises
	read -r into_b into_a < <(sed -n 's/^payload into b and a: //p' out)
	payload_frames crossed "$into_b" "$into_a"
done
