# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# how much sooner the default test answers than perftest does for the same cases and messages
# Time limit: 1800 s
rig rxe

# One run of perftest for each case, with no latency and no check of the payload. Its client begins each
# operation, and starts as soon as its server listens.
one_case() { # OPERATION DIRECTION SIZE MESSAGES
	local words=("ib_$1_bw" -x 0 -F -N -u 19 -s "$3") devices=(rxe0 rxe1) count=$4
	[[ $1:$2 != @(read:b_to_a|@(write|send):a_to_b) ]] || devices=(rxe1 rxe0)
	[ "$2" != both ] || words+=(-b) count=$((count / 2))
	words+=(-n $((count < 5 ? 5 : count)))
	timeout 60 "${words[@]}" -d "${devices[0]}" &>server.log &
	until [[ $(</proc/net/tcp) == *' 00000000:0000 0A '* ]] || ! kill -0 $!; do sleep 0.02; done
	# It can give up on its clock once the transfer is over, which has then taken its time all the same.
	timeout 60 "${words[@]}" -d "${devices[1]}" localhost &>client.log || contains client.log 'Correlation coefficient'
	wait $! || true
}

for _ in 1 2 3; do
	exits 0 fi_loopnic test --json=report.json >/dev/null
	json 'all(.results[]; .checked_bytes == .moved_bytes)' report.json
	ours=$elapsed_ms
	mapfile -t cases < <(gojq -r '.results[] | [.op, .direction, .size, .moved_bytes / .size] | join(" ")' report.json)
	start=${EPOCHREALTIME/[.,]/}
	for line in "${cases[@]}"; do
		read -ra arguments <<<"$line"
		one_case "${arguments[@]}"
	done
	theirs=$(((${EPOCHREALTIME/[.,]/} - start) / 1000))
	ratio "$ours" 1000 >>test.times
	ratio "$theirs" 1000 >>perftest.times
	ratio "$theirs" "$ours" >>ratios
done
echo "test: $(spread test.times) s; perftest: $(spread perftest.times) s; perftest over test: $(spread ratios)"
