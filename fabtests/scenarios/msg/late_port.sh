# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a port that came up after libfabric had listed the ports is named, for each type of endpoint
rig rxe
use_layer

for type in msg rdm dgram; do
	rdma link delete rxe1
	exits 1 loopnic_peers $type late 'rdma link add rxe1 type rxe netdev eth1'
	contains err '^ofi_loopnic: late-port: rxe1 '
done
both localhost loopnic_listener -S 65536
crossed 65536
