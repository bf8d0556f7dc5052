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

watch_cable
timeout 60 "${bw[@]}" -E &>server.log &
server=$!
# With -E, each end meets the other over TCP before it asks libfabric, and either may then be first.
wait_until grep -qsE ' 0+:0000 0A ' /proc/net/tcp
timeout 60 "${bw[@]}" -E localhost &>client.log &
wait_until grep -q '^ofi_loopnic: ' server.log client.log
kill $! "$server" 2>/dev/null || true
wait $! "$server" || true
cat server.log client.log >said
lacks said kill
fix=$(sed -n 's/^ofi_loopnic: .* Fix: //p' said | sort -u)

timeout 60 "${bw[@]}" -E &>server.log &
server=$!
wait_until grep -qsE ' 0+:0000 0A ' /proc/net/tcp
apply_fix
exits 0 "${bw[@]}" -E localhost
served
crossed $((64 * 4096))
