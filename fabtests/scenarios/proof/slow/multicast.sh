# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# mckey is crossed when its receiver is on the other port, and looped when it shares the sender's
need mckey rdmacm-utils
rig rxe
prepared_ipv4
pair() { echo "timeout 10 mckey -m 239.1.1.1 -b $1 -C 10 & mckey -m 239.1.1.1 -b $B -s -C 10 && wait \$!"; }

REPORT='.connection_count == 1' expect_verdict crossed 0 -- sh -c "$(pair "$A")"
sent_across 1000
expect_verdict looped 1 -- sh -c "$(pair "$B")"
