# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# under --pin, ends that bind nothing land on their sides, and see the family that they asked for
rig

pinned_crosses -- loopnic_addresses 4
contains out "^connector ${SOFT}1 127.0.0.1 127.0.0.1$"
contains out "^acceptor ${SOFT}0 127.0.0.1 127.0.0.1$"
pinned_crosses -- loopnic_addresses 6
contains out "^acceptor ${SOFT}0 $LINK_LOCAL_A\S* $LINK_LOCAL_B"

# These addresses would not cross, so link-local ones of the same ports are used.
ipv4 "$B"
pinned_crosses -- loopnic_addresses 4
contains out "^acceptor ${SOFT}0 $A $B$"
REPORT=".connections[0] | .from == \"${SOFT}0\"" pinned_crosses --server "rping -s -C 5 -a $B" -- rping -c -C 5 -I "$A" -a "$B"
contains err "^ofi_loopnic: address-replaced: $A would not cross, so $LINK_LOCAL_A "

# One port at both ends is refused, and a peer on another host is left alone.
does_not_cross --pin --server 'rping -s -C 5' -- rping -c -C 5 -I "$A" -a "$A"
said same-port
does_not_cross --pin -- rping -c -C 5 -a 203.0.113.7
json '.verdict == "unproven" and (.reason | test("203.0.113.7 is not on this host"))' report.json

# Where IPv4 crosses it is used, also by a client whose localhost is ::1.
accept_local eth0 eth1
[ "$SOFT" = rxe ] || policy_rules "$A" "$B"
as_user crossed 0 --pin --server 'rping -s -C 5 -S 1000' -- rping -c -C 5 -S 1000 -a ::1
sent_across 5000
