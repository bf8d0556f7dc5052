# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the time of up --steer and down for each change, on groups of growing size
# Time limit: 900 s
ip link add switch up type bridge
for ((n = 0; n < 32; n++)); do
	echo "link add veth$n up type veth peer name far$n"
	echo "link set far$n up master switch"
done | ip -batch -
wait_until links_ready veth31
ports=veth0 count=1
for size in 4 8 16 32; do
	for ((; count < size; count++)); do ports+=,veth$count; done
	QUIET=1 PROGRAM_LIMIT=300 exits 0 fi_loopnic up --soft rxe --steer --ports "$ports" >/dev/null
	changes=$(grep -vc '^#' out) up_ms=$elapsed_ms
	QUIET=1 PROGRAM_LIMIT=300 exits 0 fi_loopnic down >/dev/null
	echo "$size ports: $changes changes; up takes $up_ms ms ($((up_ms / changes)) each), and down $elapsed_ms ms"
done
