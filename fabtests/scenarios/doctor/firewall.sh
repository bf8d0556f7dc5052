# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a firewall that drops UDP 4791 gives no-answer within the deadline
rig rxe
quiet_doctor
nft -f - <<<'table inet guard { chain in { type filter hook input priority 0; udp dport 4791 drop; }; }'

finds no-answer
contains out 'UDP port 4791'
apply_fix | grep 'udp dport 4791 drop'
nft flush ruleset
healthy
