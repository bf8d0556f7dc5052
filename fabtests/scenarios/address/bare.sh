# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# user nobody crosses on a rig with no IPv4 address and no sysctl
[ "$("${NOBODY[@]}" fi_info --version | sed 1d)" = "$(fi_info --version | sed 1d)" ] || fail "nobody gets another libfabric"
rig
use_layer

for type in msg rdm; do
	both localhost "${NOBODY[@]}" fi_pingpong -e $type -S 4096 -I 64
	CABLE_FILTER=ip6 crossed $((64 * 4096))
	both localhost "${NOBODY[@]}" loopnic_rma_bw -e $type -I 4
	crossed $((4 * 65536))
done
