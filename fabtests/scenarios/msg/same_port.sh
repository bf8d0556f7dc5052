# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a peer on the same port is refused at both ends, unless that is allowed
rig rxe
prepared_ipv4
use_layer

serve loopnic_listener
refused same-port loopnic_listener -s "$A" "$A"
refused same-port env FI_OFI_LOOPNIC_SIDE=a loopnic_listener "$A"

# A client that does not use the layer is stopped by the server that does.
exits 1 env FI_PROVIDER=verbs loopnic_listener "$A"
wait "$server" && fail "the server accepted it"
said same-port server.log

export FI_OFI_LOOPNIC_SAME_PORT=warn
pair loopnic_listener -- loopnic_listener -s "$A" "$A"
said same-port
said same-port server.log
cable_idle

export FI_OFI_LOOPNIC_SAME_PORT=allow
pair loopnic_listener -- loopnic_listener -s "$A" "$A"
lacks err ofi_loopnic
