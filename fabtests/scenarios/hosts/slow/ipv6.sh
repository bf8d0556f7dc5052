# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# link-local addresses that are blocked or switched off are found and cured
rig rxe
quiet_doctor

ip -6 rule add pref 5 to fe80::/64 prohibit
both_find blocked-route
apply_fix
now_crosses

echo 1 >/proc/sys/net/ipv6/conf/eth1/disable_ipv6
FI_OFI_LOOPNIC_FAMILY=link-local provider_says no-address loopnic_listener localhost
contains err 'IPv6 is switched off'
fix=$(sed 's/.* Fix: //; q' err)
apply_fix
CABLE_FILTER=ip6 now_crosses

ip -6 route del fe80::/64 dev eth0
both_find no-peer-route
apply_fix
now_crosses
