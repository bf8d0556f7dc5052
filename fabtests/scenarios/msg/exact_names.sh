# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# rxe1 never matches rxe10
rdma -b - <<END
link add ${SOFT}10 type $SOFT netdev eth0
link add ${SOFT}1 type $SOFT netdev eth1
END
prepared_ipv4
use_layer

export FI_OFI_LOOPNIC_PORTS=${SOFT}10,${SOFT}1
both localhost loopnic_rma_bw -I 4
contains out " on ${SOFT}1:"
contains server.log " on ${SOFT}10:"
crossed $((4 * 65536))

exits 0 env FI_OFI_LOOPNIC_SIDE=b fi_info
lacks out "${SOFT}10"

rdma link delete "${SOFT}1"
refused unknown-port env FI_OFI_LOOPNIC_PORTS="${SOFT}1,eth0" loopnic_listener localhost
