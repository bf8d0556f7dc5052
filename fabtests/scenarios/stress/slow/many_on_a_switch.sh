# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# test --all qualifies 64 ports on a bridge, in memory that grows in step with them
# Time limit: 900 s
ip link add switch up type bridge
echo 1 >/proc/sys/net/ipv6/conf/switch/disable_ipv6
# All these links share the guest's queue for arriving frames.
backlog=/proc/sys/net/core/netdev_max_backlog
# shellcheck disable=SC2064 # it restores today's value
trap "echo $(<$backlog) >$backlog" EXIT
echo 1000000 >$backlog

add_ports() { # FROM TO
	local n
	for ((n = $1; n < $2; n++)); do
		echo "link add veth$n up type veth peer name far$n"
		echo "link set far$n addrgenmode none"
		echo "link set far$n up master switch"
	done | ip -batch -
	for ((n = $1; n < $2; n++)); do echo "link add rxe$n type rxe netdev veth$n"; done | rdma -b -
	for ((n = $1; n < $2; n++)); do wait_until links_ready "veth$n"; done
}

# The bridge's own counters stand in for a capture, since these links are inside the guest.
qualify() { # PORTS
	local n pid
	fi_loopnic test --all --op write --size 4k --json=report.json &>test.log &
	pid=$!
	while kib=$(sed -n 's/^VmHWM:\s*\([0-9]*\).*/\1/p' /proc/$pid/status 2>/dev/null) && [ -n "$kib" ]; do
		peak[$1]=$kib
		sleep 0.2
	done
	wait $pid || { tail -n 40 test.log && fail "the test did not pass"; }
	gojq -e "[.ports[].health] == [range($1) | \"good\"] and ([.loops[].round] | max) == 2" report.json
	for ((n = 0; n < $1; n++)); do (($(<"/sys/class/net/far$n/statistics/rx_bytes") > 2 * CALIBRATION_BYTES)); done
	echo "$1 ports: ${peak[$1]} KiB, $SECONDS s"
}

add_ports 0 16
qualify 16
add_ports 16 64
qualify 64
((peak[64] <= 5 * peak[16])) || fail "memory grows faster than the ports"
