# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# 1,000 open-connect-close cycles leak no memory and no descriptor
# Time limit: 500 s
cycles=1000
# shellcheck source=fabtests/scenarios/stress/cycles.sh
. "$SCENARIOS/stress/cycles.sh"
