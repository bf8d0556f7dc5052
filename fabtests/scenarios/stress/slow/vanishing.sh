# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# an address, a rule or a link that vanishes after fi_getinfo gives an error and its reason
rig siw
prepared_ipv4
use_layer
serve loopnic_listener -S 65536

refused local-route loopnic_listener -x 'ip rule add pref 0 lookup local' "$A"
ip rule del pref 0

refused not-on-loop loopnic_listener -x "ip addr del $B/24 dev eth1" "$A"

# The link's flap leaves the layer with nothing stale: the next program crosses.
refused port-down loopnic_listener -x 'ip link set eth1 down' "$LINK_LOCAL_A%eth0"
stop_server
ip link set eth1 up
both localhost loopnic_listener -S 65536
crossed 65536
