# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# upstream's fi_rma_bw crosses as nobody, on a bare rig and with IPv4 unprepared
need fi_rma_bw "libfabric's fabtests"
need_rnr_retry
rig
use_layer

for addresses in true ipv4; do
	$addresses
	for type in msg rdm; do
		both localhost "${NOBODY[@]}" fi_rma_bw -e $type -S 4096 -I 64
		crossed $((64 * 4096))
	done
done
