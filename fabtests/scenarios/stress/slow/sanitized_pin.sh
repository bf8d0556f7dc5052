# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# for the sanitizers: the pin library, the recorder and the provider in one program with awkward habits
rig rxe
prepared_ipv4
FI_PROVIDER=verbs expect_verdict crossed 0 --pin -- loopnic_habits "$PREFIX/lib/libhabits.so" "$A" "$B" \
	transfer reload descriptors fork signals threads listen generations
payload_frames crossed $((4 * 4096))

# Without IPv4, addresses are replaced and masked.
ip addr flush dev eth0 scope global
ip addr flush dev eth1 scope global
expect_verdict crossed 0 --pin -- loopnic_addresses 4
report_crossed
