# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# what the recorder and --pin add to a post and a poll, and run's share of a CPU while a command streams
# Time limit: 900 s
operations=100

# per_write LABEL RUN_OPTION...: the instructions of one write with its completion.
per_write() {
	callgrind 'measured_*'
	watch_cable
	fi_loopnic run "${@:2}" --pair -- sh -c "[ \$FI_OFI_LOOPNIC_SIDE = a ] && exec loopnic_cost -s $A
		exec ${counted[*]@Q} --dump-after=measured_setup loopnic_cost -o count -I $operations {peer}" &>run.log
	crossed 1 $((operations * 4096)) >/dev/null
	echo "$1: $(instructions counts) for $operations writes; the $(grep -o 'record is [a-z]*' run.log)"
}

cpu_ns() { cut -d' ' -f1 "/proc/$1/schedstat"; }

share_of_cpu() {
	local job supervisor before start
	watch_cable
	fi_loopnic run --pair -- loopnic_rma_bw -I 1000000 &>run.log &
	job=$!
	wait_until cable_busy
	supervisor=$(pgrep -P $job)
	before=$(cpu_ns "$supervisor") start=${EPOCHREALTIME/[.,]/}
	sleep 20
	echo "$SOFT: run took $(ratio $(($(cpu_ns "$supervisor") - before)) $(((${EPOCHREALTIME/[.,]/} - start) * 10)))% of a CPU"
	kill $job
	wait $job || true
	grep '^verdict' run.log
}

steps() {
	if [ "$SOFT" = rxe ]; then
		per_write 'pinned' --pin
		per_write 'with the recorder'
		per_write 'with neither' --no-record
	fi
	share_of_cpu
}
on_both_devices steps
