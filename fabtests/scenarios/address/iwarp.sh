# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# siw is refused where it would go through lo, and crosses by link-local or with rules
rig siw
ipv4
accept_local

# The control: both ends look right, and nothing is on the cable.
export FI_PROVIDER=verbs
pair loopnic_rma_bw -I 4 -s "$A" -- loopnic_rma_bw -I 4 -s "$B" "$A"
contains out 'on siw1'
cable_idle

use_layer
refused local-route loopnic_rma_bw "$A"
for type in msg rdm; do
	both localhost "${NOBODY[@]}" loopnic_rma_bw -e $type -I 4
	CABLE_FILTER='ip6 and tcp' crossed $((4 * 65536))
done

policy_rules "$A" "$B"
both "$A" loopnic_rma_bw -I 4
CABLE_FILTER='ip and tcp' crossed $((4 * 65536))
