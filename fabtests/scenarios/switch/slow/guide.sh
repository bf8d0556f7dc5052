# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the commands of the guide to a health check pass on a sound switch, and touch only their ports
# Rig: --wiring 0-1-2-3-4-5-6-7 --speed 1M
rig rxe 6
"$SCENARIOS/../lib/code_blocks" sh docs/health-check.md | sed 's/mlx5_/rxe/g' >page.sh
watch_links
PROGRAM_LIMIT=200 exits 0 bash -e page.sh
gojq -e '[.ports[].health] == ["good", "good", "good", "good"]' health.json
links_carried $((2 * MIB)) 0 1 2 3
links_idle 4 5
