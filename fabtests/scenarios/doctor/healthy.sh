# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a healthy rig has only its true finding, and doctor changes nothing
rig rxe
remember_host
AS=("${NOBODY[@]}")

watch_cable
finds cq-limit
json '.format == 1 and (.findings | map([.id, .severity])) == [["cq-limit", "warning"]]'
crossed 8192
apply_fix
healthy
host_unchanged

exits 0 fi_loopnic snapshot
cp out rig.json
healthy --from rig.json

exits 0 "${NOBODY[@]}" fi_loopnic
contains out '^DEVICE +NETDEV +TRANSPORT +STATE +MTU +ADDRESSES'
contains out "^rxe0 +eth0 +roce +active .* 1500 .*$LINK_LOCAL_A/64"
lacks out $'\e'
