# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# rxm's pools are explained with the value that works
rig rxe
export FI_PROVIDER=$LAYER

usual=(prlimit --memlock=$((8 * MIB)) "${NOBODY[@]}")
both localhost "${usual[@]}" loopnic_rma_bw -I 4
crossed $((4 * 65536))

refused memlock env FI_VERBS_USE_ODP=0 "${usual[@]}" loopnic_rma_bw -e rdm
needed=$(sed -n 's/.*--memlock=//p' err)
both localhost prlimit --memlock="$needed" "${NOBODY[@]}" loopnic_rma_bw -e rdm -I 4
crossed $((4 * 65536))
