# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# with each card's traits and counters, no random workload is falsely crossed, and no damage passes
# Time limit: 3000 s
card_rig rxe
first=0
for LOOPNIC_CARD in $(card_rows | cut -d '|' -f 1 | grep -v cxgb4); do
	export LOOPNIC_CARD
	echo "== $LOOPNIC_CARD ($SECONDS s)"
	# A small loop that is connected by a bare system call shows only in exact counts of RDMA.
	[[ $LOOPNIC_CARD == @(mlx4|ib|ib-mlx5) ]] && HIDDEN_WAY='' || HIDDEN_WAY=system_call
	random_workloads 20 $((first += 20))
	card_fails_damage
done
