# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# netem, tc filters, XDP and a netdev's own nftables chain are found and cured
rig rxe
quiet_doctor

tc qdisc add dev eth0 root netem loss 100%
both_find traffic-filter
json '.findings | map([.id, .severity]) == [["traffic-filter", "error"]]'
apply_fix
now_crosses

# Two instructions, "return XDP_DROP", loaded and pinned by bpf(2).
mkdir bpf
mount -t bpf none bpf
perl -e '
	my ($code, $licence, $path) = (pack("CCsl" x 2, 0xb7, 0, 0, 1, 0x95, 0, 0, 0), "GPL", "bpf/drop");
	my $load = pack "LLpp x40", 6, 2, $code, $licence;
	my $pin = pack "pL x4", $path, syscall(321, 5, $load, length $load);
	exit(syscall(321, 6, $pin, length $pin) != 0)'
ip link set eth1 xdpgeneric pinned bpf/drop
umount bpf
tc -batch - <<<$'qdisc add dev eth1 clsact\nfilter add dev eth1 ingress matchall action drop'
both_find traffic-filter
json '.findings | length == 1 and (.[0] | .severity == "error" and (.message | test("clsact qdisc and an XDP")))'
apply_fix
now_crosses

nft -f - <<<'table netdev guard { chain in { type filter hook ingress device eth0 priority 0; counter drop; }; }'
up_finds traffic-filter
apply_fix
now_crosses
