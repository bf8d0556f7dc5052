# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# ports behind a switch are reported as ambiguous, and up asks for --ports
ip link add switch up type bridge mcast_snooping 0
for n in 0 1 2; do
	ip -batch - <<-END
		link add port$n up type veth peer name plug$n
		link set plug$n master switch up
	END
	rdma link add rxe$n type rxe netdev port$n
done
wait_until links_ready port0 port1 port2

QUIET=1 exits 0 fi_loopnic list --probe --json
json '.loops == [] and (.ambiguous | map(.hears | length)) == [2, 2, 2]'

exits 1 fi_loopnic up
contains err 'ambiguous-loop.*--ports'
exits 0 fi_loopnic up --ports rxe0,rxe2
exits 0 fi_loopnic down
