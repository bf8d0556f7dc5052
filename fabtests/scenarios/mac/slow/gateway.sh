# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# behind a router, the provider, run --pin and test make the kernel resolve each port's gateway
# Rig: --wiring 0-1 --router --cpus 1
rails 2
trace_macs
exits 0 fi_loopnic up --ports rxe0,rxe1

gateway() { ip -json neigh show "10.0.$1.0" dev "eth$1" | gojq -er '.[0].lladdr'; }
by_gateways() {
	watch_links
	resolving "$@"
	resolved "eth0>eth1 $(gateway 0)" "eth1>eth0 $(gateway 1)"
	links_carried 4096 0 1
}
rping=(--server 'rping -s -C 2 -S 4096' -- rping -c -C 2 -S 4096 -a 10.0.0.1)

FI_PROVIDER=$LAYER by_gateways both localhost loopnic_listener
by_gateways expect_verdict crossed 0 --pin "${rping[@]}"

# Its calibration loops on purpose.
watch_links
QUIET=1 resolving exits 0 fi_loopnic test --op write --size 4k
resolved "eth0>eth0 $MAC_A" "eth0>eth1 $(gateway 0)" "eth1>eth0 $(gateway 1)" "eth1>eth1 $MAC_B"
links_carried "$CALIBRATION_BYTES" 0 1

exits 0 fi_loopnic down
watch_links
resolving expect_verdict looped 1 --ports rxe0,rxe1 "${rping[@]}"
resolved "eth0>eth0 $MAC_A"
links_idle 0 1
