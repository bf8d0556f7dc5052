# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# set-up time, latency and bandwidth of the layer and of plain verbs, in turn
# Time limit: 900 s
rig rxe
prepared_ipv4
cost=(loopnic_cost -S 65536 -I 100)

for _ in {1..7}; do
	FI_PROVIDER=verbs pair "${cost[@]}" -s "$A" -- "${cost[@]}" -s "$B" -d rxe1 "$A" >/dev/null
	read -ra plain <out
	FI_PROVIDER=$LAYER both "$A" "${cost[@]}" >/dev/null
	crossed 1 $((200 * 65536)) >/dev/null
	read -ra layer <out
	for i in 0 1 2; do
		echo "${plain[i]}" >>plain.$i
		ratio "${layer[i]}" "${plain[i]}" >>ratio.$i
	done
done
for i in 0:'set-up, us' 1:'64 KiB latency, us' 2:'bandwidth, MB/s'; do
	echo "${i#*:}: plain $(spread "plain.${i%:*}"); layer over plain $(spread "ratio.${i%:*}")"
done
