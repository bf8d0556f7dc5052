# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# programs outside libfabric cross on a bare rig through {dev}, {gid}, {addr} and {peer}
rig rxe

by_device_and_gid() {
	QUIET=1 expect_verdict crossed 0 --pair -- ib_write_bw -d '{dev}' -x '{gid}' -n 20
	crossed 1 $((20 * 65536))
}
with_perftest by_device_and_gid

# shellcheck disable=SC2016 # each side's shell expands it
expect_verdict crossed 0 --pair -- sh -c 'if [ $FI_OFI_LOOPNIC_SIDE = a ]; then exec rping -s -C 100 -S 4096 -a {addr}
	else exec rping -c -C 100 -S 4096 -I {addr} -a {peer}; fi'
crossed $((100 * 4096))
