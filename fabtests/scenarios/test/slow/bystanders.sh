# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# beside other processes' RDMA, a healthy cable never fails in 20 runs
rig rxe
a=$LINK_LOCAL_A%eth0 b=$LINK_LOCAL_B%eth1

# Each is repeated throughout one test: short processes first, then ones that keep their PDs.
others=("ud,$a,$a,64" "cm,$b,$b,64" "rc,$a,$a,4096" "cm,$b,$a,64" "-e kill cm,$b,$a,65536"
	"ud,$a,$a,64,0,100" "cm,$a,$a,64,0,20" "rc,$b,$b,65536,0,100" "ud,$b,$a,64,0,100" "rc,$b,$a,4096,0,100")

for ((run = 0; run < 20; run++)); do
	read -ra words <<<"${others[run % ${#others[@]}]}"
	rm -f stop ran
	# In the second ten, it begins after the calibration.
	watch_cable
	(
		((run < 10)) || wait_until test_is_running
		until [ -e stop ]; do
			ending=0
			loopnic_workload "${words[@]}" || ending=$?
			((ending != 0 && ending != 137)) || echo >>ran
		done
	) &>other.log &
	QUIET=1 attempt fi_loopnic test --op write --direction a_to_b --size 64k --duration 1.5
	touch stop
	wait $!
	[ -s ran ] || fail "${words[*]} never ran beside the test: $(<other.log)"
	echo "beside $(wc -l <ran) of ${words[*]}: status $status"
	[[ $status == [03] ]] || fail "$(<out)"
	lacks out FAIL
	crossed 65536 1
done
