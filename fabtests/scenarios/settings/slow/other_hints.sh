# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a program whose hints shut the layer out is told how to cross
rig rxe
use_layer
program=(loopnic_rma_bw -p 'verbs;ofi_rxm' -e rdm -I 4)
# The fix leaves the layer out, and plain ofi_rxm never starts on rxe without this.
export FI_UNIVERSE_SIZE=16

refused bad-setting "${program[@]}"
ipv4
eval "$(sed -n 's/^ofi_loopnic: .* Fix: //p' err)"
pair "${program[@]}" -s "$A" -- "${program[@]}" "$A"
crossed $((4 * 65536))
