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

# With so few port numbers, a connection often has those of one that has just closed.
range=/proc/sys/net/ipv4/ip_local_port_range
# shellcheck disable=SC2064 # the value of now is meant
trap "echo $(<$range) >$range" EXIT
echo 40000 40007 >$range
many_connections 500
