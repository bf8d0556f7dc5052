# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# seconds that a user waits for a probe of 8 ports
time_thrice() {
	for _ in 1 2 3; do
		exits 0 "$@" >/dev/null
		ratio "$elapsed_ms" 1000
	done >seconds
	echo "$*: $(spread seconds) s"
}

rig
veth_ports 2 8
time_thrice fi_loopnic list --probe
