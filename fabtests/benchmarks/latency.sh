# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# half the round trip of fi_loopnic test's writes over ib_write_lat's figure, in turn
# Time limit: 600 s
rig rxe
lat=(ib_write_lat -x 0 -F -s 64 -n 500 --output latency)
for _ in {1..5}; do
	with_perftest pair "${lat[@]}" -d rxe0 -- "${lat[@]}" -d rxe1 localhost >/dev/null
	fi_loopnic test --json --op write --direction b_to_a --size 64 --verify sample --duration 1.2 >report.json
	ratio "$(gojq '.results[0].latency_us.p50 / 2' report.json)" "$(tail -n 1 out)" >>ratios
done
echo "write 64: $(spread ratios)"
