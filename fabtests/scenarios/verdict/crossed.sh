# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a crossing is called crossed, with wire bytes that match the capture
rig
unset FI_PROVIDER_PATH

for type in msg rdm; do
	expect_verdict crossed 0 --pair -- loopnic_rma_bw -e $type -I 8
	crossed $((8 * 65536))
	# The capture's count leaves out what is not RDMA, such as neighbour discovery.
	json ".evidence == \"physical\" and (.wire_bytes.a_to_b - $a_to_b | fabs) < 4096 and
		(.wire_bytes.b_to_a - $b_to_a | fabs) < 4096" report.json
done

watch_cable
exits 0 "${NOBODY[@]}" fi_loopnic run --pair -- fi_pingpong -e msg -S 4096 -I 100
contains err '^verdict: crossed'
lacks out verdict
crossed $((100 * 4096))
