# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# list and doctor take 64 ports
veth_ports 0 64
quiet_doctor

QUIET=1 exits 0 fi_loopnic list --probe --json
json '(.ports | length) == 64 and (.loops | length) == 32 and .ports[10].device == "rxe10"'
finds ambiguous-loop
healthy --ports rxe62,rxe63
