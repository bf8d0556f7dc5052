# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# --pin leaves the provider's own programs crossing, and gives the layer to those that ask for verbs or rxm
# Time limit: 600 s
rig

pinned_crosses --pair -- loopnic_rma_bw
lacks err ofi_loopnic:
pinned_crosses --pair -- env FI_PROVIDER=verbs loopnic_rma_bw
as_user crossed 0 --pair -- loopnic_rma_bw -e rdm -p 'verbs;ofi_rxm'
report_crossed
contains out 'verbs;ofi_rxm[^;]'
pinned_crosses --pair -- env FI_PROVIDER='verbs;ofi_rxm' loopnic_rma_bw -e rdm

mpi 2
pinned_crosses -- "${mpirun[@]}"
lacks err ofi_loopnic:
