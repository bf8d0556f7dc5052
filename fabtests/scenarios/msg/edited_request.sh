# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a request's own addresses decide, whatever fi_info its handle comes in
rig rxe
prepared_ipv4
use_layer

for claimed_peer in none "$B"; do
	serve loopnic_edited_request -s "$A" -o "$claimed_peer"
	watch_cable
	exits 1 env FI_PROVIDER=verbs loopnic_listener "$A"
	contains err 'Connection refused'
	wait "$server" && fail "the server accepted it"
	said same-port server.log
	cable_idle
done

for claimed_peer in none "$A"; do
	pair loopnic_edited_request -s "$A" -o "$claimed_peer" -S 65536 -- loopnic_listener -S 65536 "$A"
	lacks server.log ofi_loopnic
	crossed 65536
done
