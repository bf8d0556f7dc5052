# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the data operations are those of verbs, and of ofi_rxm
rig
prepared_ipv4
export FI_UNIVERSE_SIZE=16

exits 0 loopnic_data_path -e msg -s "$B" "$A"
exits 0 loopnic_data_path -e rdm -s "$B" "$A"
