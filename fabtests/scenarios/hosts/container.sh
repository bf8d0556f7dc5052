# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# ports whose devices cannot be opened are no candidates, and are not expected
rig "$SOFT" 4
chmod 600 /dev/infiniband/uverbs[01]
watch_cable 2 3
FI_PROVIDER=$LAYER both localhost "${NOBODY[@]}" loopnic_listener -S 65536
crossed 65536
watch_cable
QUIET=1 exits 0 "${NOBODY[@]}" fi_loopnic test --all --op write --size 4k --json
json '[.untested[] | select(.expected | not).port.netdev] == ["eth0", "eth1"]'
test_crossed 4096
exits 1 "${NOBODY[@]}" fi_loopnic test --ports eth0,eth1
contains err device-permission
