# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# up --soft starts from netdevs that are down and bare, and picks addresses that clash with nothing
ip -batch - <<END
link set eth0 down
link set eth1 down
addr add 198.18.0.9/15 dev eth2
route add default via 198.18.0.254
link set eth3 down
END
cable unplug 1
wait_until links_are down eth2
remember_host

exits 0 fi_loopnic up --soft siw --ports eth0,eth1
contains out 'ip addr add 172.31.[0-9.]*/30 dev eth0'
contains out 'host-wide'
lacks out 'eth[23]'
SOFT=siw
use_layer
both "$(ipv4_of eth0)" loopnic_rma_bw -I 4
CABLE_FILTER='ip and tcp' crossed $((4 * 65536))

serve loopnic_listener
exits 1 fi_loopnic down
contains err 'siw0 is in use'
stop_server
exits 0 fi_loopnic down
host_unchanged
