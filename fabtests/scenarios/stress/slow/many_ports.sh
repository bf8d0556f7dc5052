# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# list and doctor take 64 ports
veth_ports 0 64
quiet_doctor

QUIET=1 exits 0 fi_loopnic list --probe --json
json '(.ports | length) == 64 and (.loops | length) == 32 and .ports[10].device == "rxe10"'
finds ambiguous-loop

# Under emulation, libfabric may need all of doctor's time to open so many devices.
attempt fi_loopnic doctor --json --ports rxe62,rxe63
json 'all(.findings[]; .message | test("libfabric did not start"))'
((status == 0)) || exits 0 fi_loopnic test --ports rxe62,rxe63 --op write --size 4k
