# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# with SAME_PORT=cross, RDM keeps its promises between all pairs of endpoints, and all of it crosses
rig
export FI_OFI_LOOPNIC_SAME_PORT=cross

# Freed memory is overwritten, so that libfabric cannot use it unnoticed.
expect_verdict crossed 0 -- env MALLOC_PERTURB_=165 loopnic_promises
[ "$(grep -c '^kept: ' out)" = 20 ]
read -r into_b into_a < <(sed -n 's/^payload into b and a: //p' out)
crossed "$into_b" "$into_a"
contains err '^ofi_loopnic: port-in-use: The peers '

use_layer
both "$LINK_LOCAL_A%eth0" env FI_OFI_LOOPNIC_SIDE=a loopnic_rma_bw -e rdm -I 4
crossed 1 $((2 * 4 * 65536))
