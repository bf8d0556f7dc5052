# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# RDM, ofi_rxd and DGRAM remember, recheck and forget peers alike, and many ranks are refused a loop
rig rxe
export FI_OFI_RXM_BUFFER_SIZE=256

for stack in "$LAYER rdm" "$LAYER dgram" 'verbs;ofi_rxd;ofi_loopnic rdm'; do
	export FI_PROVIDER=${stack% *}
	exits 0 loopnic_peers "${stack#* }" join
	said same-port
	[ "$stack" = "$LAYER rdm" ] || lacks err Fix:
	exits 0 loopnic_peers "${stack#* }" remove
	lacks err ofi_loopnic
done

four_ranks=(env OMPI_COMM_WORLD_LOCAL_RANK=0 OMPI_COMM_WORLD_LOCAL_SIZE=4)
for stack in "$LAYER dgram" 'verbs;ofi_rxd;ofi_loopnic rdm'; do
	export FI_PROVIDER=${stack% *}
	refused same-port "${four_ranks[@]}" loopnic_peers "${stack#* }" stranger
	contains err 'Fix: export FI_OFI_LOOPNIC_SAME_PORT=allow$'
	exits 0 "${four_ranks[@]}" FI_OFI_LOOPNIC_SAME_PORT=allow loopnic_peers "${stack#* }" stranger
done

export FI_PROVIDER=$LAYER,off_coll
refused same-port "${four_ranks[@]}" fi_info -t FI_EP_RDM -c FI_COLLECTIVE
contains err 'needs FI_COLLECTIVE.*Fix: export FI_OFI_LOOPNIC_SAME_PORT=allow$'
QUIET=1 exits 0 "${four_ranks[@]}" FI_OFI_LOOPNIC_SAME_PORT=allow fi_info -t FI_EP_RDM -c FI_COLLECTIVE
