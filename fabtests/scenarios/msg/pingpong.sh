# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# unmodified fi_pingpong crosses, whether the client names A or localhost
rig
prepared_ipv4
use_layer

for target in "$A" localhost; do
	both "$target" fi_pingpong -e msg -S 4096 -I 64
	CABLE_FILTER=ip crossed $((64 * 4096))
	lacks err ofi_loopnic
done
