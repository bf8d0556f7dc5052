# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the NAT recipe, over which ping crosses and RDMA does not, is found and cured
rig rxe
quiet_doctor
ip -batch - <<END
addr add 10.50.0.1/24 dev eth0
addr add 10.50.1.1/24 dev eth1
route add 10.60.1.1 dev eth0
route add 10.60.0.1 dev eth1
neigh add 10.60.1.1 lladdr 52:54:00:00:00:0b dev eth0 nud permanent
neigh add 10.60.0.1 lladdr 52:54:00:00:00:0a dev eth1 nud permanent
END
nft -f - <<END
table ip nat {
	chain out {
		type nat hook postrouting priority 100;
		ip saddr 10.50.0.1 ip daddr 10.60.1.1 snat to 10.60.0.1
		ip saddr 10.50.1.1 ip daddr 10.60.0.1 snat to 10.60.1.1
	}
	chain in {
		type nat hook prerouting priority -100;
		ip daddr 10.60.0.1 dnat to 10.50.0.1
		ip daddr 10.60.1.1 dnat to 10.50.1.1
	}
}
END
watch_cable
ping -qc 1 -s 1000 10.60.1.1
CABLE_FILTER=icmp crossed 1000

refused nat-alias env FI_PROVIDER="$LAYER" loopnic_listener 10.60.1.1
finds nat-alias --to 10.60.1.1
apply_fix
healthy
healthy --to 10.50.1.1
