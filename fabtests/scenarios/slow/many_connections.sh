# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# 10,000 connections of one command are counted exactly, in flat memory, on rxe and on siw
# Time limit: 2400 s
steps() {
	local before_kib
	many_connections 2000
	before_kib=$peak_kib
	many_connections 10000
	echo "$SOFT: run's peak memory is $before_kib KiB for 2,000 connections, and $peak_kib KiB for 10,000"
	((peak_kib - before_kib < 512)) || fail "memory grows with the connections"
}
on_both_devices steps
