# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# behind a firewall a client is sent to doctor within 10 s, however it waits, on rxe and on siw
rig rxe
rdma -b - <<<$'link add siw2 type siw netdev eth2\nlink add siw3 type siw netdev eth3'
use_layer
on_rxe=(env 'FI_OFI_LOOPNIC_PORTS=eth0,eth1')
on_siw=(env 'FI_OFI_LOOPNIC_PORTS=eth2,eth3')
nft -f - <<<'table inet guard { chain in { type filter hook input priority 0; udp dport 4791 drop; iif eth2 meta l4proto tcp drop; }; }'

# The clients run side by side, so each one's time counts from its own fi_connect.
start_client() { # LOG COMMAND...
	timeout -s KILL 60 "${@:2}" -x "date +%s%3N >$1.start" localhost 2>"$1" &
	clients[$1]=$!
}
declare -A clients
for way in sread read descriptor; do start_client "rxe-$way" "${on_rxe[@]}" loopnic_waiting -o $way; done
start_client siw-sread "${on_siw[@]}" loopnic_waiting -o sread
for log in "${!clients[@]}"; do
	wait_until test -s "$log"
	print_file "$log"
	said no-answer "$log"
	elapsed_ms=$(($(date -r "$log" +%s%3N) - $(<"$log.start")))
	within 8
	kill "${clients[$log]}" || fail "the client should still be waiting"
done

exits 0 "${on_rxe[@]}" loopnic_waiting -o descriptor -k localhost
within 5
lacks err ofi_loopnic

read -ra doctor < <(sed 's/.* Fix: //' rxe-sread)
exits 1 "${doctor[@]}"
contains out firewall

nft flush ruleset
pair "${on_rxe[@]}" loopnic_listener -S 65536 -- "${on_rxe[@]}" loopnic_waiting -o descriptor -S 65536 localhost
lacks err ofi_loopnic
crossed 65536

SOFT=siw
watch_cable 2 3
pair "${on_siw[@]}" loopnic_listener -S 65536 -- "${on_siw[@]}" loopnic_waiting -o sread -S 65536 localhost
lacks err ofi_loopnic
crossed 65536
