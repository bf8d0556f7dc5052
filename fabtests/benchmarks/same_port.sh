# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# user-space instructions of an RDM operation with SAME_PORT=cross, beside the default mode
# Time limit: 900 s
rig rxe
use_layer
# Under valgrind, clearing pools of the usual size takes longer than a connection may.
export FI_OFI_RXM_BUFFER_SIZE=4096
operations=20
PROGRAM_LIMIT=600

# The instructions in the provider's own code. The line after a call has the callee's.
own_instructions() {
	awk '/^ob=/ { own = /libloopnic-fi/ } /^calls=/ { getline; next } own && /^[0-9]/ { sum += $2 }
		END { print sum + 0 }' "$1"
}

callgrind 'measured_*'
watch_cable
QUIET=yes exits 0 "${counted[@]}" --compress-strings=no --compress-pos=no --dump-after='end_row*' \
	loopnic_rdm_cost -I $operations
crossed $((2 * operations * 4096)) $((operations * 4096)) >/dev/null

declare -A by_default
dump=0
while read -r row; do
	dump=$((dump + 1))
	[ "$row" != warm-up ] || continue
	counts="$(($(instructions counts.$dump) / operations)) ($(($(own_instructions counts.$dump) / operations)) of them loopnic's)"
	[ -z "${by_default[$row]:-}" ] || echo "$row: $counts, against ${by_default[$row]} by default"
	by_default[$row]=$counts
done <out
