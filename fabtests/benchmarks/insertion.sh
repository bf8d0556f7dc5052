# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the time to insert a datagram peer, through the layer and on plain verbs, in turn
# Time limit: 900 s
rig rxe

for peers in 10 100 1000; do
	rm -f plain ratios
	for _ in {1..7}; do
		plain=$(FI_PROVIDER=verbs loopnic_peers dgram time $peers)
		echo "$plain" >>plain
		ratio "$(FI_PROVIDER=$LAYER loopnic_peers dgram time $peers)" "$plain" >>ratios
	done
	echo "$peers peers: plain $(spread plain) us each; layer over plain $(spread ratios)"
done
