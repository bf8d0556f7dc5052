# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# one corrupted payload byte fails each operation, and the calibration; so does a damaged frame
rig
once=(100% --only payload --count 1)
watch_cable
for operation in read send fetch_add compare_swap; do
	[[ $SOFT == rxe || $operation != *_* ]] || continue
	# An atomic's answer is the payload, and goes back.
	[[ $operation == *_* ]] && way=b_to_a after=530 || way=a_to_b after=700
	cable impair 0 --corrupt-payload "${once[@]}" --after "$after" --direction "$way"
	QUIET=1 exits 1 fi_loopnic test --op $operation --direction a_to_b --size 4k --duration 0.5 --json
	gojq -c .reasons out
	json '.results[0] | .wrong_bytes == 1 and .first_wrong.kind == "flipped"'
done

cable impair 0 --corrupt-payload "${once[@]}" --after 100 --direction a_to_b
exits 1 fi_loopnic test --op write --direction a_to_b --size 4k --verify all
contains out 'wrong during the calibration'

cable impair 0 --corrupt "${once[@]}" --after 700 --direction a_to_b
QUIET=1 exits 1 fi_loopnic test --op write --direction a_to_b --size 4k --json
json '.loops[0].faults | .lost + .cable == 1'
crossed "$CALIBRATION_BYTES"
