# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# 100 connections of 100 cross, from eight threads
rig
prepared_ipv4
use_layer

# One connection's payload is more than all the headers, so a single looped one would show.
both "$A" loopnic_connections -I 100 -T 8 -S 32768
contains out '^100 connections'
CABLE_FILTER='greater 600' crossed $((100 * 32768 * 97 / 100))
if [ "$SOFT" = rxe ]; then
	# Each message begins with one SEND_FIRST packet, whose opcode is 0.
	CABLE_FILTER='udp port 4791 and udp[8] = 0' crossed $((100 * 1082))
fi
