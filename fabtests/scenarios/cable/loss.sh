# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a lossy cable loses its share one way, the same frames for the same seed, and none once repaired
lost_with_seed() {
	"${NOBODY[@]}" cable impair 0 --loss 20% --direction a_to_b --seed "$1"
	pings 400
	cut -d' ' -f2 requests >"$2"
	between 290 350 "$(wc -l <requests)" "requests of 400 that arrived"
	[ "$(wc -l <replies)" = "$(wc -l <requests)" ] || fail "replies were lost"
}

lost_with_seed 1 first
lost_with_seed 1 again
lost_with_seed 2 other
cmp first again
! cmp -s first other || fail "another seed chose the same frames"

cable repair 0
pings 400
between 400 400 "$(wc -l <replies)" "replies after the repair"

exits 2 cable impair 0 --loss 1
contains err 'takes a percentage'
exits 2 cable unplug 2
contains err 'no cable "2"'
