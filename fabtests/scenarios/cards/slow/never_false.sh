# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# with each card's traits and counters, no random workload is falsely crossed, and no damage passes
# Rig: --speed 2M
# Time limit: 3000 s
card_rig rxe
first=0
for LOOPNIC_CARD in $(card_rows | cut -d '|' -f 1 | grep -v cxgb4); do
	export LOOPNIC_CARD
	echo "== $LOOPNIC_CARD ($SECONDS s)"
	random_workloads 20 $((first += 20))
	card_fails_damage
done

# Two unlike cards of Ethernet.
for seed in {1..12}; do
	RANDOM=$seed
	pick a mlx5 mlx5-old mlx4 irdma bnxt
	pick b mlx5 mlx5-old mlx4 irdma bnxt
	LOOPNIC_CARD=$a,$b
	echo "== $LOOPNIC_CARD ($SECONDS s)"
	gives crossed 262144 -- loopnic_workload "cm,$ACROSS,262144"
	random_workloads 5 $((first += 5))
done
