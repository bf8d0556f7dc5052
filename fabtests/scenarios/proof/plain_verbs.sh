# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# connections without rdma_cm are followed, and datagrams by their address handles
rig rxe
prepared_ipv4

for kind in rc ud; do
	REPORT=".record == \"complete\" and .connection_count == 1 and
		(.connections[0] | .from == \"rxe1\" and .to == \"rxe0\" and .datagram == (\"$kind\" == \"ud\"))" \
		expect_verdict crossed 0 -- loopnic_workload "$kind,$ACROSS,1,500"
	sent_across 1
	expect_verdict partial 1 -- loopnic_workload "$kind,$ACROSS,1000" "$kind,$INSIDE_B,1"
	sent_across 1000
	expect_verdict idle 1 -- loopnic_workload "$kind,$ACROSS,0"
	cable_idle
done

for program in ibv_{rc,ud}_pingpong; do
	expect_verdict crossed 0 --pair -- "$program" -d '{dev}' -g '{gid}' -s 1000 -n 10
	crossed 10000
done
