# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a loop that goes round the recorder is never crossed, even under other traffic
rig rxe
prepared_ipv4
flood cable 5
flood lo 5

for kind in rc uc; do
	expect_brief_loop -- loopnic_workload -s "rc,$ACROSS,64" "$kind,$INSIDE_A,1"
	sent_across 64
done

# Multicast reaches the other port and loops as well, while all else is recorded.
judged -- sh -c "loopnic_workload rc,$ACROSS,64 && loopnic_workload -s -e_exit mc,$INSIDE_B,64,0"
[[ $record == sampled && $verdict != crossed ]] || fail "$verdict, $record. $reason"
sent_across 64
