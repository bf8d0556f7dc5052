# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# without accept_local, a client that names an IPv4 address is told so
rig rxe
ipv4
use_layer

# The path is still tried, so the error comes once the kernel has given up on ARP.
serve loopnic_listener
REFUSAL_LIMIT=10 refused accept-local loopnic_listener "$A"
stop_server
