# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a loop within one bond is refused, with its members, and cured by taking them out
rig rxe
quiet_doctor
ip -batch - <<END
link add bond7 type bond mode balance-xor
link set eth0 down
link set eth1 down
link set eth0 master bond7
link set eth1 master bond7
link set bond7 up
addr add $A/24 dev bond7
END

refused bond env FI_PROVIDER="$LAYER" loopnic_listener localhost
finds bond
contains out 'bond7 \(eth0, eth1\)'
apply_fix
healthy
