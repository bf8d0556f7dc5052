# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# What ./quickstart shows, inside the guest.
set -eu
exec 2>&1
unset "${!FI_@}"
capture=$LOOPNIC_VM_CAPTURES/cable0.pcap

# transfer STATUS [VARIABLE=VALUE]: sets on_cable from QEMU's capture, which is taken outside the guest.
transfer() {
	local start status=0
	start=$(stat -c %s "$capture")
	echo "\$ ${2:+$2 }fi_loopnic run --pair -- loopnic_rma_bw {peer}"
	env "${@:2}" fi_loopnic run --pair -- loopnic_rma_bw '{peer}' || status=$?
	on_cable=$(loopnic_cable "$capture" "$start" 'udp port 4791')
	echo "QEMU's capture of the cable holds $on_cable bytes of RDMA."
	[ $status = "$1" ]
}

ip addr add 192.168.1.100/24 dev eth0
ip addr add 192.168.1.200/24 dev eth1
printf '\n$ fi_loopnic up\n'
fi_loopnic up

printf '\n== Which counters show the wire\n$ fi_loopnic calibrate\n'
fi_loopnic calibrate

printf '\n== On plain verbs the transfer passes, and the cable is idle\n'
transfer 1 FI_PROVIDER=verbs
[ "$on_cable" = 0 ]

printf '\n== Through verbs;ofi_loopnic the same transfer crosses\n'
transfer 0
((on_cable > 2 * 16 * 65536))

printf '\n== A short test of the link\n$ fi_loopnic test --size 64k\n'
fi_loopnic test --size 64k
