# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# loopnic_rma_bw's server outlasts a slow client, which ofi_rxm would otherwise crash
need strace strace
rig
use_layer

# A read of rdma_cm's events is a write, so the client stalls between rxm's two queues.
stalled=(env FI_OFI_RXM_CM_PROGRESS_INTERVAL=0 strace -qqo /dev/null -e trace=write -e inject=write:delay_enter=30ms)
for _ in {1..8}; do
	pair loopnic_rma_bw -e rdm -I 1 -- "${stalled[@]}" loopnic_rma_bw -e rdm -I 1 localhost
	crossed 65536
done
