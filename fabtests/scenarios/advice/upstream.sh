# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# fi_rma_bw is told of a wrong address and of -E on both ends, and a client may start first
need_upstream
rig rxe
prepared_ipv4
use_layer
bw=(fi_rma_bw -e rdm -S 4096 -I 64)

serve "${bw[@]}"
start=$SECONDS
provider_says no-answer "${bw[@]}" "$B"
((SECONDS - start <= 15))
contains err "Nothing listens on port 9228 of $B\. fi_rma_bw \(pid $(pgrep -xo fi_rma_bw)\) listens on that port of $A\."
stop_server

watch_cable
timeout 60 "${bw[@]}" "$A" &>client.log &
wait_until grep -q "^ofi_loopnic: no-answer: Nothing listens on port 9228 of $A, or" client.log
exits 0 "${bw[@]}"
wait $!
crossed $((64 * 4096))

# With -E, the two ends meet over TCP, and then both ask libfabric as a server would.
serve_out_of_band() {
	timeout 60 "${bw[@]}" -E &>server.log &
	server=$!
	wait_until grep -qsE ' 0+:0000 0A ' /proc/net/tcp /proc/net/tcp6
}

serve_out_of_band
PROGRAM_LIMIT=15 attempt "${bw[@]}" -E 127.0.0.1
stop_server
cat server.log err >said
contains said '^ofi_loopnic: port-in-use: fi_rma_bw '
lacks said kill
fix=$(sed -n 's/^ofi_loopnic: port-in-use: .* Fix: //p' said)

watch_cable
serve_out_of_band
apply_fix
exits 0 "${bw[@]}" -E 127.0.0.1
served
crossed $((64 * 4096))
