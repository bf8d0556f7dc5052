# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# bounds fail with their reason, a burn-in checks all, and the limits on memory are kept to
rig
quick=(fi_loopnic test --op write --direction a_to_b)

exits 1 "${quick[@]}" --size 4k,64k --verify all --min-bandwidth 100Gb/s --max-latency 1ns --json=report.json
contains out '64 KiB: .*below --min-bandwidth 100 Gb/s'
contains out '4 KiB: .*above --max-latency 1 ns'
json '.results[0].latency_us.samples >= 299 and (.results | map(.timed_with_checking)) == [true, false] and
	.bounds.min_bandwidth_bps == 100e9' report.json

watch_cable
QUIET=1 exits 0 "${quick[@]}" --size 1k-4K --duration 2 --json
json '(.results | map(.size)) == [1024, 2048, 4096] and .seconds >= 2 and .verify == "all" and
	all(.results[]; .checked_bytes == .moved_bytes) and .loops[0].timeline[0].payload_bps > 0'
test_crossed "$(gojq '[.results[].moved_bytes] | add' out)" 1

exits 2 "${quick[@]}" --min-bandwidth 90%
contains err 'no link speed'

tight=(prlimit --memlock=65536 "${NOBODY[@]}" "${quick[@]}")
watch_cable
exits 0 "${tight[@]}"
test_crossed 4096 1
contains err 'memlock: .*left out'
lacks err 'calibrated|wrong-counter'
exits 1 "${tight[@]}" --size 1M
contains err 'memlock: .*ulimit -l'

exits 1 "${quick[@]}" --size 1G
contains out 'Nothing was run: .* MiB of memory, and the host'
exits 1 prlimit --as=$((400 * MIB)) "${quick[@]}" --size 128M
contains out 'Nothing was run: .*ulimit -v'

# A veth claims 10 Gb/s.
veth_ports 2 4
exits 1 "${quick[@]}" --ports rxe2,rxe3 --size 64k --min-bandwidth 95% --min-efficiency 1
contains out '^write .* 9.09 Gb/s .* FAIL'
contains out 'note: .*9.5 Gb/s is above the ceiling of 9.09 Gb/s'
