# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the guide's command for upstream's runfabtests.sh passes, and crosses
# Time limit: 1800 s
# shellcheck source=fabtests/scenarios/lib/upstream.sh
. "$SCENARIOS/lib/upstream.sh"
need_rnr_retry
rig rxe
exits 0 fi_loopnic up
mapfile -t addresses < <(grep -oE '([0-9]+\.){3}[0-9]+' out | awk '!seen[$0]++')
ln -s "$SCENARIOS/.." fabtests
# shellcheck disable=SC2016 # the variable is the guide's
"$SCENARIOS/../lib/code_blocks" sh docs/upstream-fabtests.md | sed 's| -S | -S -f $configs/soft.exclude |' >page.sh

watch_cable
PROGRAM_LIMIT=1700 exits 0 env A="${addresses[0]}" B="${addresses[1]}" bash -e page.sh </dev/null
grep '^# Total' out
(($(awk '/^# Total Pass/ { print $4 }' out) >= 25)) || fail "fewer cases passed than with fabtests 1.17"
CABLE_FILTER='udp port 4791' crossed 65536
