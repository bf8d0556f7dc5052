# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# ports in one VRF, or in one each, are found and cured; siw crosses there by link-local
rig rxe
quiet_doctor
ipv4 "$B"
ip -batch - <<END
link add blue up type vrf table 10
link add red up type vrf table 11
END
# The kernel adds this rule with its first VRF only, and a reset removes it.
for family in -4 -6; do
	[[ $(ip $family rule) == *l3mdev* ]] || ip $family rule add pref 1000 l3mdev
done

for second in blue red; do
	ip -batch - <<<"link set eth0 master blue"$'\n'"link set eth1 master $second"
	wait_until links_ready eth0 eth1
	both_find vrf
	contains out "eth0 is a member of the VRF blue, and eth1 is a member of the VRF $second"
	[ $second = blue ] || up_finds vrf
	apply_fix
	now_crosses "$A"
	exits 0 fi_loopnic down
done

rdma -b - <<<$'link delete rxe0\nlink delete rxe1'
ip -batch - <<<$'link set eth0 master blue\nlink set eth1 master blue'
rig siw
wait_until links_ready eth0 eth1
now_crosses
FI_PROVIDER=$LAYER exits 1 loopnic_listener "$A"
[ "$(grep -o '^ofi_loopnic: [a-z-]*' err | xargs)" = 'ofi_loopnic: vrf ofi_loopnic: local-route' ] || fail "both causes should be named"
