# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# judge gives the verdict of run and test again from the ledger, with the devices gone
rig rxe 4
prepared_ipv4
export FI_OFI_LOOPNIC_PORTS=rxe0,rxe1

REPORT='(.version | test("^[0-9]")) and .host == "loopnic-vm" and (.started | fromdate | . > 1e9) and
	(.command | test("^fi_loopnic run .* -- loopnic_workload"))' \
	expect_verdict partial 1 --ledger partial.ledger -- loopnic_workload "cm,$ACROSS,64" "rc,$INSIDE_A,1"
sent_across 64
mv report.json partial.json
expect_verdict crossed 7 --ledger crossed.ledger -- sh -c "loopnic_workload cm,$ACROSS,64; exit 7"
sent_across 64
mv report.json crossed.json
watch_cable
QUIET=1 exits 0 fi_loopnic test --op write --size 4k --ledger test.ledger --json=report.json
payload_crossed
for n in {0..3}; do rdma link delete "rxe$n"; done

for case in partial:1 crossed:7; do
	QUIET=1 exits "${case#*:}" "${NOBODY[@]}" fi_loopnic judge "${case%:*}.ledger" --json
	diff <(gojq . out) <(gojq . "${case%:*}.json")
done
exits 0 fi_loopnic judge - <test.ledger
contains out '^verdict: crossed'
contains out 'counters are calibrated'
exits 3 fi_loopnic judge --ports rxe2,rxe3 test.ledger
contains out 'unproven.*not the named loop'

exits 2 fi_loopnic judge report.json
contains err 'not a ledger'
head -c 500 test.ledger >cut.ledger
exits 2 fi_loopnic judge cut.ledger
contains err 'not JSON'
