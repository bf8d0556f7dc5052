# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# What ./quickstart shows, inside the guest.
set -eu
exec 2>&1
unset "${!FI_@}"
capture=$LOOPNIC_VM_CAPTURES/cable0.pcap
prefix=$(dirname "$(command -v fi_loopnic)")/..

# Where upstream's program could not be built, ours stands in.
program=(fi_rma_bw -S 65536 -I 16)
command -v fi_rma_bw >/dev/null || program=(loopnic_rma_bw -S 65536 -I 16)

# on_cable COMMAND...: sets bytes from QEMU's capture, which is taken outside the guest.
on_cable() {
	local start
	start=$(stat -c %s "$capture")
	"$@"
	bytes=$(loopnic_cable "$capture" "$start" 'udp port 4791')
	echo "QEMU's capture of the cable holds $bytes bytes of RDMA."
}

with_the_variable() {
	# This build is not installed, so libfabric has to be told where it is.
	local -x FI_PROVIDER='verbs;ofi_loopnic' FI_PROVIDER_PATH=$prefix/lib/libfabric
	echo "\$ export FI_PROVIDER='$FI_PROVIDER'"
	echo "\$ ${program[*]} & ${program[*]} localhost"
	timeout 60 "${program[@]}" >/dev/null &
	timeout 60 sh -c 'until rdma resource show cm_id | grep -q LISTEN; do sleep 0.2; done'
	timeout 60 "${program[@]}" localhost
	wait $!
}

# proven STATUS [VARIABLE=VALUE]
proven() {
	local status=0
	echo "\$ ${2:+$2 }fi_loopnic run --pair -- ${program[*]} -e msg {peer}"
	env "${@:2}" fi_loopnic run --pair -- "${program[@]}" -e msg '{peer}' || status=$?
	[ $status = "$1" ]
}

printf '\n== One variable makes an unmodified program cross\n'
on_cable with_the_variable
((bytes > 2 * 16 * 65536))

ip addr add 192.168.1.100/24 dev eth0
ip addr add 192.168.1.200/24 dev eth1
printf '\n$ fi_loopnic up\n'
fi_loopnic up

printf '\n== Which counters show the wire\n$ fi_loopnic calibrate\n'
fi_loopnic calibrate

printf '\n== On plain verbs the transfer passes, and the cable is idle\n'
on_cable proven 1 FI_PROVIDER=verbs
[ "$bytes" = 0 ]

printf '\n== Through verbs;ofi_loopnic the same transfer crosses\n'
on_cable proven 0
((bytes > 2 * 16 * 65536))

printf '\n== A short test of the link\n$ fi_loopnic test --size 64k\n'
fi_loopnic test --size 64k
