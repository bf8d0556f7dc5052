# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# FI_COLLECTIVE is told what FI_PROVIDER lacks, and then crosses
[[ $(fi_info -l) == *off_coll* ]] || skip "this libfabric's collectives need no off_coll; run it with --libfabric"
rig
use_layer

refused bad-setting loopnic_rma_bw -e rdm -c
eval "$(sed -n 's/^ofi_loopnic: .* Fix: //p' err)"
both localhost loopnic_rma_bw -e rdm -c -I 4
lacks err '^ofi_loopnic'
crossed $((4 * 65536))
