# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the pcap holds the traffic, and wrong or unseen source MACs are reported
rig rxe

expect_verdict crossed 0 --capture frames.pcap --pair -- loopnic_rma_bw -I 8
crossed $((8 * 65536))
json '.capture | .source_macs == "right" and .rdma_frames > 512 and .missed_frames == 0' report.json
[ "$(loopnic_cable frames.pcap 0 'udp port 4791')" = $((a_to_b + b_to_a)) ]

# Not true(1), which cannot load the recorder of a sanitizer's build.
expect_verdict idle 1 --capture frames.pcap -- fi_loopnic --version
json '.capture.source_macs == "unseen"' report.json

exits 3 "${NOBODY[@]}" fi_loopnic run --capture nobody.pcap -- touch ran
contains err 'needs root'
[ ! -e ran ]

nft -f - <<<'table netdev forge { chain out { type filter hook egress device eth1 priority 0;
	udp dport 4791 ether saddr set 02:00:00:00:00:99; }; }'
attempt fi_loopnic run --capture frames.pcap --pair -- loopnic_rma_bw -I 4
contains err 'had a wrong source MAC, the first 02:00:00:00:00:99'
