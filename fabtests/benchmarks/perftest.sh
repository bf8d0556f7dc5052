# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the bandwidth of fi_loopnic test over perftest's, one way against one way, in turn
# Time limit: 1800 s
rig rxe
PAIRS=6
STUDENTS_T=2.571 # for 95%, with 5 degrees of freedom
sizes=(4096 65536)

# With -F, perftest can report 0 and exit 0, which would count as an infinite ratio.
measure() { # PERFTEST_COMMAND...
	pair "$@" -d rxe0 -- "$@" -d rxe1 localhost
	awk 'END { exit !($1 + 0 > 0) }' out || { print_file out && fail "perftest gave no figure"; }
}

# perftest's client begins each operation, so its reads go from A to B and the others from B to A.
# It checks no payload, so ours is only sampled. Its sends fail on rxe with its usual depth on every
# queue, and with its own acknowledgement timeout, so it shares the depth and gets a longer timeout.
# It posts lists of half its depth, with one completion for each.
compare() { # OPERATION QUEUES
	local size direction=b_to_a depth=$((128 / $2)) ours
	[ "$1" != read ] || direction=a_to_b
	fi_loopnic test --json --op "$1" --direction $direction --size "${sizes[0]},${sizes[1]}" \
		--queues "$2" --verify sample --duration 1.5 >report.json
	mapfile -t ours < <(gojq '.results[].payload_bps / 8 / 1048576' report.json)
	for size in 0 1; do
		with_perftest measure "ib_$1_bw" -x 0 -F -N -u 19 -s "${sizes[size]}" -q "$2" -t $depth -l $((depth / 2)) -Q $((depth / 2)) \
			-n $((16 * MIB / sizes[size] / $2)) --output bandwidth >/dev/null
		echo "$1,${sizes[size]},$2 ${ours[size]} $(tail -n 1 out)" >>rates
	done
}

for ((round = 0; round < PAIRS; round++)); do
	for operation in write read send; do
		for queues in 1 8; do compare $operation $queues; done
	done
done

echo "operation,size,queues: geometric mean of the ratios (95% confidence interval)"
awk -v t=$STUDENTS_T '
	{ x = log($2 / $3); if (!n[$1]++) order[++cases] = $1; sum[$1] += x; squares[$1] += x * x }
	END {
		for (i = 1; i <= cases; i++) {
			c = order[i]; mean = sum[c] / n[c]; all += mean
			error = t * sqrt((squares[c] - n[c] * mean * mean) / (n[c] - 1) / n[c])
			printf "%s: %.2f (%.2f to %.2f)\n", c, exp(mean), exp(mean - error), exp(mean + error)
		}
		printf "all %d: %.2f\n", cases, exp(all / cases)
	}' rates
