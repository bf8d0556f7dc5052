# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a link that flaps while its port sits a round out fails, and no other port is blamed
# Rig: --wiring 0-1-2-3
rig rxe 3
watch_links
# Of three ports, rxe2 sits the first round out.
(wait_until link_is_busy 0 && flap 2) &
qualifies 1 'good good bad' --ports rxe0,rxe1,rxe2 --direction a_to_b --duration 6
wait $!
json '.ports[2].checks[0] | .id == "link" and .result == "fail"' report.json
links_carried "$CALIBRATION_BYTES" 0 1 2
