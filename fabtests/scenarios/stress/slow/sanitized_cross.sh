# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# for the sanitizers: SAME_PORT=cross under the recorder
rig rxe
FI_OFI_LOOPNIC_SAME_PORT=cross expect_verdict crossed 0 -- loopnic_promises
read -r into_b into_a < <(sed -n 's/^payload into b and a: //p' out)
crossed "$into_b" "$into_a"
