# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a program that takes the verbs by dlsym is recorded and pinned over four ports, and a looped hop is partial
# Rig: --wiring 0-1-2-3
rig rxe 4
loopnic_ring rxe0 rxe1

watch_links
REPORT='.record == "complete" and .connection_count == 4 and .group.lost_packets == 0 and
	[.group.pairs[] | [.a, .b, .arrived]] == [["rxe0", "rxe1", 64], ["rxe0", "rxe3", 64], ["rxe1", "rxe2", 64], ["rxe2", "rxe3", 64]]' \
	expect_verdict crossed 0 -- loopnic_ring rxe{0..3}
links_carried 65536 0 1 2 3
REPORT='.record == "complete"' expect_verdict partial 1 -- loopnic_ring rxe0 rxe1 rxe1 rxe2

expect_verdict crossed 0 --ports rxe0,rxe1,rxe3 --ledger ledger.json -- loopnic_ring rxe3 rxe1 rxe0
exits 0 fi_loopnic judge ledger.json
exits 3 fi_loopnic judge --ports rxe0,rxe1,rxe2 ledger.json
contains out 'not the named loop'

# These addresses cannot cross as they are, so the pin library replaces them.
for n in 0 1 2 3; do ip addr add "192.168.1.$((n + 1))/24" dev eth$n; done
watch_links
RING_GID=1 expect_verdict crossed 0 --pin -- loopnic_ring rxe{0..3}
links_carried 65536 0 1 2 3

exits 1 fi_loopnic run -- printenv NCCL_P2P_DISABLE NCCL_SHM_DISABLE
[ "$(xargs <out)" = '1 1' ]
