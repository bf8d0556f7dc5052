# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# user-space instructions for each operation: the engine, a bare libfabric loop, and ib_write_bw
# Time limit: 900 s
# All poll for as long as the device takes, which says nothing of hardware. So this counts all that
# is executed in and below the code that posts operations and that handles their completions.
rig rxe

callgrind 'flow_post_*'
"${counted[@]}" '--toggle-collect=flow_retire_*' '--toggle-collect=bare_*' '--dump-after=end_phase*' loopnic_posting >phases
phase=1 # after the warm-up
while read -r operation messages && read -r _; do
	engine=$(($(instructions counts.$((phase + 1))) / messages))
	bare=$(($(instructions counts.$((phase + 2))) / messages))
	phase=$((phase + 2))
	echo "$operation 4096: $engine against the bare loop's $bare, so $((engine - bare)) more"
done < <(tail -n +2 phases)

# perftest has no symbols, so its runs of two lengths are subtracted.
declare -A total
for writes in 1000 3000; do
	bw=(ib_write_bw -x 0 -F -s 4096 -n "$writes" -t "$writes" -N)
	with_perftest pair "${bw[@]}" -d rxe0 -- valgrind -q --tool=callgrind --callgrind-out-file=counts "${bw[@]}" -d rxe1 localhost >/dev/null
	total[$writes]=$(instructions counts)
done
echo "ib_write_bw: $(((total[3000] - total[1000]) / 2000)) for each write, with its polling"
