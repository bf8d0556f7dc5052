# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# from inside a network namespace or a container, in either mode, the way out is given
rig rxe
quiet_doctor

for mode in exclusive shared; do
	wait_until rdma system set netns $mode
	ip netns add lab
	AS=(ip netns exec lab)
	provider_says other-netns "${AS[@]}" loopnic_listener localhost
	finds other-netns
	json '.findings | length == 1 and (.[0].message | test("rxe[01], rxe[01].*netdevs here are: lo"))'

	# The fix is a shell, in which the same program crosses.
	watch_cable
	FI_PROVIDER=$LAYER serve loopnic_listener -S 65536
	FI_PROVIDER=$LAYER SHELL=/bin/sh "${AS[@]}" sh -c "$fix" <<<"$PREFIX/bin/loopnic_listener -S 65536 localhost"
	served
	crossed 65536
	ip netns delete lab
done

AS=(unshare --net --pid --fork --mount-proc)
finds other-netns
[[ $fix == *'--network host'* ]]

# There, the journal's indexes mean other netdevs.
remember_host
exits 0 fi_loopnic up
exits 1 unshare --net fi_loopnic down
contains err 'other-netns'
down_restores
