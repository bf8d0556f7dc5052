# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# unlike cards cross, and on mlx5 neither ARP nor a flush is a loop; a QP that connects unseen shows on any card
# Rig: --speed 2M
card_rig rxe
export LOOPNIC_CARD

for LOOPNIC_CARD in mlx5,irdma mlx4,mlx5; do
	ip neigh flush all
	REPORT='.loss.b_to_a // 0 | . == 0' gives crossed 262144 --ledger ledger -- loopnic_workload "cm,$ACROSS,262144"
done
json '.ports[1].counters[] | select(.name == "vport_loopback_bytes") | .readings[1].value > .readings[0].value' ledger

LOOPNIC_CARD=mlx5
LOOPNIC_CARD_LOOPED_BYTES=70 gives crossed 64 -- loopnic_workload "rc,$ACROSS,64" "reads,$INSIDE_A,1,0,20"
LOOPNIC_CARD_LOOPED_BYTES=570 expect_verdict partial 1 -- loopnic_workload "rc,$ACROSS,64" "reads,$INSIDE_A,1000"

# It has no counter that could show the loop.
LOOPNIC_CARD=mlx4
for way in rc '-e _exit uc'; do
	expect_brief_loop -- sh -c "loopnic_workload rc,$ACROSS,64 && loopnic_workload -s $way,$INSIDE_A,1"
	sent_across 64
done
