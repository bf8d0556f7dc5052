# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a firewall that drops UDP 4791 gives no-answer within the deadline, with the chain and its cure
rig rxe
quiet_doctor
nft -f - <<END
table inet guard {
	chain in { type filter hook input priority 0; jump rdma; }
	chain rdma { udp dport 4791 drop; }
	chain harmless { type filter hook output priority 0; counter; }
}
END

finds no-answer
contains out 'Small probes pass.*UDP port 4791, at: inet guard in\.'
apply_fix
now_crosses
