# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Assertions on QEMU's capture of a cable. Nothing in the guest can write to it.

# A file grows a page at a time, so a size at a page's end may be in the middle of a frame.
capture_size() {
	local size
	for _ in {1..20}; do
		size=$(stat -c %s "$1")
		((size % 4096 == 0)) || break
		sleep 0.05
	done
	echo "$size"
}

# watch_cable [NIC_A NIC_B]: later assertions count the frames between these two from now on.
watch_cable() {
	local cables
	nic_a=${1:-${nic_a:-0}} nic_b=${2:-${nic_b:-1}}
	IFS=, read -ra cables <<<"$LOOPNIC_VM_WIRING"
	for cable_number in "${!cables[@]}"; do
		[[ -${cables[cable_number]}- == *-$nic_a-* && -${cables[cable_number]}- == *-$nic_b-* ]] || continue
		capture=$LOOPNIC_VM_CAPTURES/cable$cable_number.pcap capture_start=0
		# A switch has a capture for each link instead, and read_cable fails there.
		[ ! -e "$capture" ] || capture_start=$(capture_size "$capture")
		return
	done
	fail "no cable joins eth$nic_a and eth$nic_b"
}

# Sets a_to_b and b_to_a: RDMA bytes with the one port's MAC as source and the other's as destination.
read_cable() {
	local mac_a mac_b rdma='udp port 4791' counts
	[ "$SOFT" = rxe ] || rdma=tcp
	rdma="(${CABLE_FILTER:-$rdma or (vlan and $rdma)})"
	read -r mac_a <"/sys/class/net/eth$nic_a/address"
	read -r mac_b <"/sys/class/net/eth$nic_b/address"
	counts=$(loopnic_cable "$capture" "$capture_start" "ether src $mac_a and (ether dst $mac_b or (ether multicast and udp port 4791)) and $rdma" \
		"ether src $mac_b and (ether dst $mac_a or (ether multicast and udp port 4791)) and $rdma") ||
		fail "$capture cannot be read"
	read -r a_to_b b_to_a <<<"$counts"
	echo "cable $cable_number: $a_to_b bytes from A to B, $b_to_a from B to A"
}

# frames [TCPDUMP_ARGUMENT]...: decodes what has arrived since watch_cable, into the file "frames".
frames() {
	need tcpdump tcpdump
	{ head -c 24 "$capture" && tail -c +$((capture_start + 1)) "$capture"; } >watched.pcap
	tcpdump -Z root -nn -tt -r watched.pcap "$@" >frames 2>tcpdump.log || grep -q truncated tcpdump.log ||
		fail "$(<tcpdump.log)"
}

# pings COUNT [PING_OPTION]...: from A to B, 2 ms apart. The files "requests" and "replies" get the
# time and the number of each that arrived.
pings() {
	ip -batch - <<-END
		neigh replace $LINK_LOCAL_B lladdr 52:54:00:00:00:0b dev eth0
		neigh replace $LINK_LOCAL_A lladdr 52:54:00:00:00:0a dev eth1
	END
	watch_cable 0 1
	timeout 30 ping -q -c "$1" -i 0.002 -W 0.5 -s 16 "${@:2}" "$LINK_LOCAL_B%eth0" >ping.log 2>&1 || true
	sleep "${LINGER:-0.2}"
	frames -v
	awk 'BEGIN { printf "" >"requests"; printf "" >"replies" }
		/echo request/ { print $1, $NF >"requests" } /echo reply/ { print $1, $NF >"replies" }' frames
}

# between LEAST MOST VALUE WHAT
between() {
	echo "$4: $3"
	[[ $3 =~ ^-?[0-9] ]] || fail "that is no number"
	awk "BEGIN { exit !($3 >= $1 && $3 <= $2) }" || fail "that should be from $1 to $2"
}

# tally NIC NAME: a figure from `cable status`.
tally() { cable status "$cable_number" | sed -n "s/^$1 .* $2=\([0-9]*\).*/\1/p"; }

# crossed BYTES_A_TO_B [BYTES_B_TO_A]
crossed() {
	read_cable
	((a_to_b >= $1 && b_to_a >= ${2:-$1})) || fail "the cable should have carried $1 and ${2:-$1} bytes"
}

# What `fi_loopnic test` sends each way to calibrate, before its own traffic.
CALIBRATION_BYTES=$((512 * 1024))

# test_crossed BYTES_A_TO_B [BYTES_B_TO_A]: as crossed, on top of the calibration.
test_crossed() { crossed $((CALIBRATION_BYTES + $1)) $((CALIBRATION_BYTES + ${2:-$1})); }

# All that `fi_loopnic test` says in report.json that it sent one way was on the cable.
payload_crossed() {
	local sent
	sent=$(gojq -r '.results | group_by(.direction) | map({(.[0].direction): map(.messages * .size) | add}) |
		add | [.a_to_b, .b_to_a] | @tsv' report.json)
	[[ $sent =~ ^([1-9][0-9]*).([1-9][0-9]*)$ ]] || fail "the report should have payload each way"
	test_crossed "${BASH_REMATCH[@]:1}"
}

cable_idle() {
	read_cable
	((a_to_b + b_to_a <= ${1:-0})) || fail "the cable should have been idle"
}

cable_busy() {
	(($(stat -c %s "$capture") > capture_start + 50000))
}

test_is_running() {
	read_cable >/dev/null
	((a_to_b + b_to_a > 3 * CALIBRATION_BYTES))
}
