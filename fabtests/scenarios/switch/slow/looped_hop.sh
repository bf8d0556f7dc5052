# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# in 40 seeded rings over 3 to 8 ports, a looped hop is partial, and a ring without one is crossed
# Rig: --wiring 0-1-2-3-4-5-6-7 --speed 1M
# Time limit: 900 s
rig rxe 8
for ((seed = 0; seed < 40; seed++)); do
	RANDOM=$seed ports=$((RANDOM % 6 + 3)) looping=$((RANDOM % ports)) ring=() used=()
	for ((n = 0; n < ports; n++)); do
		ring+=("rxe$n") used+=("$n")
		((seed % 4 == 0 || n != looping)) || ring+=("rxe$n")
	done
	watch_links
	if ((seed % 4)); then expected=(partial 1); else expected=(crossed 0); fi
	QUIET=1 REPORT='.record == "complete"' expect_verdict "${expected[@]}" -- loopnic_ring "${ring[@]}" >/dev/null
	links_carried 65536 "${used[@]}" >/dev/null
done
