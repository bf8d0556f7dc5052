# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# with SAME_PORT=cross, 3, 4 and 8 Open MPI ranks are crossed, with all their payload on the cable
rig
export FI_OFI_LOOPNIC_SAME_PORT=cross

for ranks in 3 4 8; do
	mpi $ranks
	REPORT='.record == "complete"' expect_verdict crossed 0 -- "${mpirun[@]/%loopnic_mpi/loopnic_mpi_pairs}"
	[ "$(grep -c ': 0 wrong' out)" = $ranks ]
	lacks err ofi_loopnic:
	each=$(sed -n 's/^rank 0 .* of \([0-9]*\) bytes received/\1/p' out)
	on_b=$((ranks / 2))
	crossed $((on_b * each)) $(((ranks - on_b) * each))
	echo "$ranks ranks took $elapsed_ms ms"
done
