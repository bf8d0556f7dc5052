# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# hints that are to be ignored, API 1.4 with no hints, and RDM on a fabric of verbs' own name
rig
use_layer

exits 0 loopnic_getinfo -e msg
exits 0 loopnic_getinfo -e rdm
lacks err ofi_loopnic

fabric=$(FI_PROVIDER=verbs fi_info -t FI_EP_MSG | sed -n '2s/.*fabric: //p')
exits 0 loopnic_getinfo -e rdm -f "$fabric"
both localhost loopnic_rma_bw -e rdm -f "$fabric" -I 4
crossed $((4 * 65536))
