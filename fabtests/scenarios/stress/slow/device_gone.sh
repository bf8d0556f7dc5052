# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a device that vanishes after fi_getinfo gives an error, and no hang
ip link add near up type veth peer name far
ip link set far up
rdma -b - <<<$'link add rxe0 type rxe netdev near\nlink add rxe1 type rxe netdev far'
wait_until links_ready near far
use_layer

# The deletion itself waits until the program lets go of the device, but hides it at once.
refused not-on-loop loopnic_listener -x 'rdma link delete rxe1 >/dev/null 2>&1 & sleep 1' localhost
