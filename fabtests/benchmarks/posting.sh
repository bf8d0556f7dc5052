# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# user-space instructions for each write, of fi_loopnic test and of ib_write_bw
# Time limit: 900 s
# Both poll for as long as the device takes, which says nothing of hardware. So this counts what
# posting takes: all that is executed in and below each one's posting code.
rig rxe

callgrind 'post_batch*'
"${counted[@]}" fi_loopnic test --json --op write --direction b_to_a --size 4k --duration 1.2 >report.json || true
writes=$(gojq '.results[0] | .messages + .latency_us.samples' report.json)
echo "fi_loopnic test: $(($(instructions counts) / writes)) for each of $writes writes"

# perftest has no symbols, so its runs of two lengths are subtracted, less the calls that poll.
declare -A total
for writes in 1000 3000; do
	bw=(ib_write_bw -x 0 -F -s 4096 -n "$writes" -t "$writes" -N)
	with_perftest pair "${bw[@]}" -d rxe0 -- valgrind -q --tool=callgrind --callgrind-out-file=counts "${bw[@]}" -d rxe1 localhost >/dev/null
	total[$writes]=$(instructions counts)
done
echo "ib_write_bw: $(((total[3000] - total[1000]) / 2000)) for each write, with its polling"
