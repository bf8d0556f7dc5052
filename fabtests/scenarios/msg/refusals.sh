# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a wrong request or rig gives an error and one line with the fix
use_layer
refused no-rdma-device loopnic_listener localhost

rig "$SOFT" 1
prepared_ipv4
refused no-loop loopnic_listener "$A"
refused no-loop loopnic_listener

rdma link add "${SOFT}1" type "$SOFT" netdev eth1
refused not-on-loop loopnic_listener 192.0.2.1
refused unknown-port env FI_OFI_LOOPNIC_PORTS="${SOFT}0,${SOFT}7" loopnic_listener "$A"
refused same-port env FI_OFI_LOOPNIC_PORTS="${SOFT}0,eth0" loopnic_listener "$A"
refused side-conflict env FI_OFI_LOOPNIC_SIDE=b loopnic_listener -s "$A"
refused loopback-source loopnic_listener -s 127.0.0.1
refused bad-setting env FI_OFI_LOOPNIC_SIDE=left loopnic_listener

ip route add default via 192.168.1.1 dev eth1
refused uplink loopnic_listener "$A"
ip route del default

rdma link add "${SOFT}2" type "$SOFT" netdev eth2
refused ambiguous-loop loopnic_listener "$A"
contains err "${SOFT}0 .*${SOFT}1 .*${SOFT}2 "
rdma link delete "${SOFT}2"

ip link set eth1 down
refused port-down loopnic_listener "$A"
