# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# plain verbs passes with the cable idle, so the witness can tell
rig
ipv4
accept_local
export FI_PROVIDER=verbs

both "$A" loopnic_rma_bw
cable_idle
