# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# three rigs start at once on a cold cache, fetch one kernel, and keep their cables apart
export LOOPNIC_VM_CACHE='cold cache'
rigs=()
for n in 1 2 3; do
	"$VM" --timeout 400 --cpus 1 --memory 512M --soft none --captures "captures$n" -- \
		ping -qc $n -i 0.2 fe80::5054:ff:fe00:b%eth0 2>"err$n" &
	rigs+=($!)
done
for n in 1 2 3; do
	wait "${rigs[n - 1]}" || { cat "err$n" && fail "rig $n"; }
	[ "$(tcpdump -Z "$(id -un)" -nr "captures$n/cable0.pcap" | grep -c 'echo reply')" = $n ]
done
[ "$(cat err? | grep -c unpacking)" = 1 ]
nothing_is_left
