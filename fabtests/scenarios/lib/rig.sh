# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Setting the rig up, and breaking it.

# rig [rxe|siw] [PORTS]: a soft device on each of the first NICs, named after its kind.
rig() {
	local n
	SOFT=${1:-$SOFT}
	for ((n = 0; n < ${2:-2}; n++)); do echo "link add $SOFT$n type $SOFT netdev eth$n"; done | rdma -b -
	chmod 666 /dev/infiniband/*
}

use_layer() { export FI_PROVIDER=$LAYER; }

ipv4() { ip -batch - <<<"addr add $A/24 dev eth0"$'\n'"addr add ${1:-$B}/24 dev eth1"; }

ipv4_of() { ip -4 -o addr show dev "$1" | sed -n '$s/.* inet \([0-9.]*\).*/\1/p'; }

# conf SETTING VALUE [NETDEV]...
conf() {
	local setting=$1 value=$2 netdev
	shift 2
	[ $# -gt 0 ] || set -- eth0 eth1
	for netdev; do echo "$value" >"/proc/sys/net/ipv4/conf/$netdev/$setting"; done
}

accept_local() { conf accept_local 1 "$@"; }

# The rules by hand, so that the provider's tests do not rest on `fi_loopnic up`.
policy_rules() { # ADDRESS_A ADDRESS_B
	local family=-4
	[[ $1 != *:* ]] || family=-6
	ip $family -batch - <<-END
		route add $2 dev eth0 table 100
		route add $1 dev eth1 table 101
		rule add pref 10 iif lo from $1 to $2 lookup 100
		rule add pref 10 iif lo from $2 to $1 lookup 101
		rule add pref 11 oif eth0 to $2 lookup 100
		rule add pref 11 oif eth1 to $1 lookup 101
		rule add pref 20 lookup local
		rule del pref 0
	END
}

# IPv4 addresses that cross, on either kind of device.
prepared_ipv4() {
	ipv4 "$B"
	accept_local eth0 eth1
	[ "$SOFT" = rxe ] || policy_rules "$A" "$B"
}

# wait_until COMMAND...
wait_until() {
	local deadline=$((SECONDS + 60))
	until "$@"; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*"
		sleep 0.1
	done
}

# links_are up|down NETDEV...: the kernel takes up to a second to act on a change of carrier.
links_are() {
	local netdev
	for netdev in "${@:2}"; do [ "$(<"/sys/class/net/$netdev/operstate")" = "$1" ] || return 1; done
}

links_ready() {
	local netdev
	for netdev; do [ -n "$(ip -6 addr show dev "$netdev" scope link -tentative)" ] || return 1; done
}

need_upstream() { command -v fi_rma_bw >/dev/null || skip "libfabric's fabtests are not on PATH, and fabtests/lib/upstream has not built them"; }

# fabtests keeps one receive posted, and iWARP ends a connection whose send finds none.
need_rnr_retry() { [ "$SOFT" = rxe ] || skip "upstream's MSG programs fail at random on iWARP, on plain verbs too"; }

kernel_before() { [ "$(printf '%s\n' "$1" "$(uname -r)" | sort -V | tail -n 1)" = "$1" ]; }

# drop NETDEV MATCH...: loses matching frames as they arrive, as a bad cable would.
drop() {
	nft -f - <<-END
		add table netdev cable
		add chain netdev cable $1 { type filter hook ingress device $1 priority 0; }
		add rule netdev cable $1 ${*:2} counter drop
	END
}

# TCP that is no RDMA, from B to A over the cable, until the scenario ends.
flood_tcp() {
	iperf3 -s -1 -p 5999 &>/dev/null &
	until iperf3 -c "$LINK_LOCAL_A%eth1" -p 5999 -b 8M -l 8k -t 200 &>/dev/null; do sleep 0.2; done
}

# veth_ports FROM TO: rxe devices FROM to TO - 1, on veth pairs, for rigs larger than QEMU's.
veth_ports() {
	local n
	for ((n = $1; n < $2; n += 2)); do
		echo "link add veth$n up type veth peer name veth$((n + 1))"
		echo "link set veth$((n + 1)) up"
	done | ip -batch -
	for ((n = $1; n < $2; n++)); do echo "link add rxe$n type rxe netdev veth$n"; done | rdma -b -
	wait_until links_ready "veth$(($2 - 2))" "veth$(($2 - 1))"
}

# Both netdevs lose the address that GID 0 stands for, and get another.
replace_link_local() {
	local n
	for n in 0 1; do
		ip -batch - <<-END
			link set eth$n addrgenmode none
			addr flush dev eth$n
			addr add fe80::100$n/64 dev eth$n nodad
		END
	done
}
