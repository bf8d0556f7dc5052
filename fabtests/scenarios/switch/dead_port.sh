# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# up prepares the named ports that work, cable by cable, and keeps the dead ones saved until down
# Rig: --wiring 0-1-2-3
saved() { [ "$(sed 1d /run/loopnic/loops | xargs)" = "$1" ] || fail "the saved loops are: $(xargs </run/loopnic/loops)"; }
rig rxe 4
veth_ports 4 6
cable unplug eth0
wait_until links_are down eth0
remember_host

exits 1 fi_loopnic up --ports rxe0,rxe1,rxe2,rxe4,rxe5
contains err 'rxe0 .* no link'
contains out 'Connected: rxe1.* and rxe2'
contains out 'Connected: rxe4.* and rxe5'
saved 'rxe1,rxe2 rxe4,rxe5 rxe1,rxe0'
exits 1 fi_loopnic up
contains err 'rxe0 .* no link'
saved 'rxe1,rxe2 rxe4,rxe5 rxe1,rxe0'
watch_links
QUIET=1 exits 1 fi_loopnic test --all --op write --size 4k --direction a_to_b --json=report.json
json '[.ports[].name] == ["rxe1", "rxe2", "rxe0", "rxe4", "rxe5"] and .ports[2].health == "bad"' report.json
links_carried "$CALIBRATION_BYTES" 1 2
links_idle 3
down_restores

# A bare up cannot save the dead port, which is still expected.
exits 0 fi_loopnic up
QUIET=1 exits 3 fi_loopnic test --all --op write --size 4k --direction a_to_b
contains out 'rxe0 is unknown.* no link'
down_restores

# A card that is missing at boot, and a netdev that has no device yet.
exits 1 fi_loopnic up --ports gone0,gone1
contains err 'gone0.* no RDMA port'
saved gone0,gone1
rdma link delete rxe3
exits 1 fi_loopnic up --ports eth2,eth3
contains err 'eth3.* no RDMA port'
exits 1 fi_loopnic up --soft rxe
contains out 'Not prepared: gone0, gone1$'
saved 'eth2,eth3 gone0,gone1'
