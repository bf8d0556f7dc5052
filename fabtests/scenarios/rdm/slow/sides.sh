# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# two processes that both look like listeners are refused on one port, and cross on two
rig
use_layer

exits 0 loopnic_av -d "${SOFT}1" "${SOFT}0"
contains err '^ofi_loopnic: same-port: '
contains err '^ofi_loopnic: not-on-loop: '

exits 0 env SLURM_LOCALID=0 SLURM_NTASKS=8 'SLURM_STEP_TASKS_PER_NODE=2(x4)' loopnic_av -d "${SOFT}1" "${SOFT}0"
exits 0 loopnic_av -d "${SOFT}1"
said same-port

exits 0 fi_info -t FI_EP_RDM -d "${SOFT}0" -n "$LINK_LOCAL_A%eth0"
refused same-port loopnic_rma_bw -e rdm -d "${SOFT}0" "$LINK_LOCAL_A%eth0"

for rank in OMPI_COMM_WORLD_LOCAL_RANK MPI_LOCALRANKID SLURM_LOCALID; do
	exits 0 env $rank=3 fi_info -t FI_EP_RDM
	contains out "domain: ${SOFT}1"
	lacks out "domain: ${SOFT}0"
done
exits 0 env SLURM_LOCALID=1 FI_OFI_LOOPNIC_SIDE=a fi_info -t FI_EP_RDM
contains out "domain: ${SOFT}0"

pair env FI_OFI_LOOPNIC_SIDE=b loopnic_rma_bw -e rdm -I 4 -- \
	env FI_OFI_LOOPNIC_SIDE=a loopnic_rma_bw -e rdm -I 4 localhost
crossed $((4 * 65536))
