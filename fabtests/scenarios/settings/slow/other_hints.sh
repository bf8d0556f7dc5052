# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a program whose hints shut the layer out is told how to cross
rig rxe
use_layer
program=(loopnic_rma_bw -p 'verbs;ofi_rxm' -e rdm -I 4)

refused bad-setting "${program[@]}"
ipv4
eval "$(sed -n 's/^ofi_loopnic: .* Fix: //p' err)"
pair "${program[@]}" -s "$A" -- "${program[@]}" "$A"
crossed $((4 * 65536))
