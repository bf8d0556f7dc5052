# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# under --pin, perftest's -d holds with rdma_cm too, and a GID 0 that is no address is replaced
rig rxe
write=(ib_write_bw -R -n 20)

from_a() {
	REPORT='all(.connections[]; .from == "rxe0")' pinned_crosses --server "${write[*]} -d rxe1" -- "${write[@]}" -d rxe0 localhost
	crossed $((20 * 65536)) 1
	lacks err ofi_loopnic
}
with_perftest from_a

on_one_device() {
	pinned_crosses --pair -- "${write[@]}" -d rxe0
	contains err '^ofi_loopnic: side-conflict: The program opened rxe0, but its connection is on rxe1'
}
with_perftest on_one_device

for n in 0 1; do
	ip link set eth$n addrgenmode none
	ip -6 addr flush dev eth$n
	ip addr add fe80::1:$n/64 dev eth$n nodad
	ip neigh flush dev eth$n
done
does_not_cross --pair -- ibv_rc_pingpong -d '{dev}' -g 0 -n 20
pinned_crosses --pair -- ibv_rc_pingpong -g 0 -n 20
contains err '^ofi_loopnic: address-replaced: GID 0 .* rxe1 sends from GID 1 .fe80::1:1. to fe80::1:0'
