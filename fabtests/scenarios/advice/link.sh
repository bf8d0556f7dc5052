# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# doctor names a link that is lossy, damages data or passes only small frames
rig
quiet_doctor

cable impair 0 --loss 10% --seed 1
finds packet-loss
json '.findings | length == 1 and (.[0] | .severity == "error" and (.message | test("[0-9] of [0-9]+ from .*%")))'
cable impair 0 --corrupt-payload 10% --seed 1
finds damaged-data
lacks out 'firewall|is fine'

cable impair 0 --mtu 1500
ip -batch - <<<$'link set eth0 mtu 9000\nlink set eth1 mtu 9000'
finds path-mtu
contains out 'the largest that passes between them has 1500 '
apply_fix
healthy
now_crosses
