# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# link-local addresses that are not made from the MAC cross, once no longer tentative
rig
use_layer
fi_info -l >/dev/null

for n in 0 1; do
	ip -batch - <<-END
		link set eth$n addrgenmode none
		addr flush dev eth$n
	END
done
ip -batch - <<<$'addr add fe80::1234/64 dev eth0\naddr add fe80::5678/64 dev eth1'
[ -n "$(ip addr show tentative)" ]

both localhost loopnic_rma_bw -I 4
CABLE_FILTER='ip6 host fe80::1234' crossed $((4 * 65536))
