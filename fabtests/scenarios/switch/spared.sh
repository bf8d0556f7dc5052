# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a port with the default route, or with another's connection, is never taken unasked
# Rig: --wiring 0-1-2-3
need ib_write_bw perftest
rig rxe 4
quiet_doctor
ip -6 route add default via fe80::1 dev eth0

# rxe3 keeps a connection whose far end is gone, like one with another host.
serve ib_write_bw -d rxe3 -x 0 -F -D 100
ib_write_bw -d rxe2 -x 0 -F -D 100 localhost &>client.log &
watch_cable 2 3
wait_until cable_busy
pkill -STOP -P "$server"
kill -KILL $!
wait $! || true

qualifies 3 'good good unknown' --all
gojq -ec '.untested | select(map([.port.name, .expected]) == [["rxe0", false], ["rxe3", true]]) | map(.reason)' report.json
links_carried "$CALIBRATION_BYTES" 1 2
links_idle 0 3

rdma link delete rxe1
finds in-service
watch_links
exits 1 fi_loopnic test
refused_on_switch() { provider_says in-service "$@" && links_idle 2 3; }
refused_on_switch loopnic_listener localhost
refused_on_switch fi_loopnic run -- loopnic_listener localhost
apply_fix
healthy
