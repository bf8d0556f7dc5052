# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# named ports on two cables meet only their own cable's, and sixteen threads overrun nothing
rig rxe 4
quick=(fi_loopnic test --op write --size 4k --direction a_to_b --json)

watch_cable 2 3
QUIET=1 exits 0 "${quick[@]}" --ports rxe0,rxe2,rxe1,rxe3
json '[.loops[].name] == ["rxe0,rxe1", "rxe2,rxe3"] and all(.ports[]; .health == "good")'
test_crossed 4096 1

watch_cable 0 1
QUIET=1 exits 0 fi_loopnic test --ports rxe0,rxe1 --op write,read --size 256k --direction both --threads 16
test_crossed $((2 * 16 * 256 * 1024))
