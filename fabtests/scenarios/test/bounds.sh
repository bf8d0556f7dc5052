# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# bounds fail with their reason, a burn-in gives its error rate, and memlock is worked within
rig
quick=(fi_loopnic test --op write --direction a_to_b)

exits 1 "${quick[@]}" --size 4k,64k --min-bandwidth 100Gb/s --max-latency 1ns
contains out '64 KiB: .*below --min-bandwidth 100 Gb/s'
contains out '4 KiB: .*above --max-latency 1 ns'

watch_cable
QUIET=1 exits 0 "${quick[@]}" --size 1k-4K --duration 2 --min-bandwidth 1kb/s --max-latency 10s --json
json '(.results | map(.size)) == [1024, 2048, 4096] and .seconds >= 2 and
	(.bit_error_rate_bound * ([.results[] | .messages * .size * 8] | add) - 2.996 | fabs) < 0.01'
test_crossed "$(gojq '[.results[] | .messages * .size] | add' out)" 1

exits 2 "${quick[@]}" --min-bandwidth 90%
contains err 'no link speed'

tight=(prlimit --memlock=65536 "${NOBODY[@]}" "${quick[@]}")
watch_cable
exits 0 "${tight[@]}"
test_crossed 4096 1
contains err 'memlock: .*left out'
exits 1 "${tight[@]}" --size 1M
contains err 'memlock: .*ulimit -l'
