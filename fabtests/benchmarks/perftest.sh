# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# fi_loopnic test beside perftest, one way against one way, in turn
# Time limit: 1800 s
rig rxe
ours=(fi_loopnic test --json --max-errors 1000000)
gid=(-x 0 -F)

# perftest's client begins each operation, so its writes go from B to A and its reads from A to B.
direction() { [ "$1" = write ] && echo b_to_a || echo a_to_b; }

# With -F, perftest can report 0 and exit 0, which would count as an infinite ratio.
measure() { # PERFTEST_COMMAND...
	pair "$@" -d rxe0 -- "$@" -d rxe1 localhost
	awk 'END { exit !($1 + 0 > 0) }' out || { print_file out && fail "perftest gave no figure"; }
}

for operation in write read; do
	for size in 4096 65536; do
		rm -f ratios
		for _ in {1..25}; do
			bw=("ib_${operation}_bw" "${gid[@]}" -s "$size" -n $((20 * MIB / size)) --output bandwidth)
			with_perftest measure "${bw[@]}" >/dev/null
			"${ours[@]}" --op $operation --direction "$(direction $operation)" --size $size --duration 1.2 >report.json
			ratio "$(gojq '.results[0].payload_bps / 8 / 1048576' report.json)" "$(tail -n 1 out)" >>ratios
		done
		echo "$operation $size: bandwidth over perftest's $(spread ratios)"
	done
done

rm -f ratios
for _ in {1..5}; do
	lat=(ib_write_lat "${gid[@]}" -s 64 -n 500 --output latency)
	with_perftest measure "${lat[@]}" >/dev/null
	"${ours[@]}" --op write --direction b_to_a --size 64 --duration 1.2 >report.json
	ratio "$(gojq '.results[0].latency_us.p50 / 2' report.json)" "$(tail -n 1 out)" >>ratios
done
echo "write 64: half the round trip over ib_write_lat's $(spread ratios)"
