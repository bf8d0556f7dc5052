# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a second port with the default route, an unknown port and no address are found
rig rxe
quiet_doctor
prepared_ipv4

finds unknown-port --ports rxe0,rxe9
finds not-on-loop --to 192.0.2.1

ip route add default via 192.168.1.1 dev eth1
cured uplink
unset FI_OFI_LOOPNIC_PORTS
ip route del default

ip -batch - <<<$'addr flush dev eth0\naddr flush dev eth1'
finds no-address
apply_fix
QUIET=1 exits 0 fi_loopnic doctor
