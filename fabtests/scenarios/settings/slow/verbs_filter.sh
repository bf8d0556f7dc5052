# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# variables that hide a port from verbs, or starve ofi_rxm, are named, and their fixes work
rig
use_layer

# cured_in_provider VARIABLE=VALUE OPTION...
cured_in_provider() {
	export "${1?}"
	refused verbs-filter loopnic_rma_bw "${@:2}" localhost
	eval "$(sed -n 's/^ofi_loopnic: .* Fix: //p' err)"
}
cured_in_provider FI_VERBS_IFACE=eth0
cured_in_provider FI_VERBS_DEVICE_NAME=mlx5
cured_in_provider FI_VERBS_MIN_RNR_TIMER=32
cured_in_provider FI_OFI_RXM_TX_SIZE=4 -e rdm
cured_in_provider FI_OFI_RXM_MSG_TX_SIZE=99999999 -e rdm

export FI_VERBS_IFACE=eth0
finds verbs-filter
json '.findings | length == 1'
cured verbs-filter
both localhost loopnic_rma_bw -e rdm -I 4
crossed $((4 * 65536))

# Each process needs only its own port.
pair env FI_VERBS_IFACE=eth0 loopnic_rma_bw -I 4 -- env FI_VERBS_IFACE=eth1 loopnic_rma_bw -I 4 localhost
lacks err '^ofi_loopnic'
lacks server.log '^ofi_loopnic'
crossed $((4 * 65536))
watch_cable
exits 0 env FI_VERBS_IFACE=eth0 FI_VERBS_DEVICE_NAME=mlx5 fi_loopnic test --op write --size 4k --json=report.json
payload_crossed
