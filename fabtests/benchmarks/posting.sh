# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# user-space instructions for each operation: test's engine against perftest with its best options
# Time limit: 3600 s
# All poll for as long as the device takes, which says nothing of hardware. So counting.c leaves
# empty polls out, for both alike. A send includes its receive.
rig rxe
need valgrind valgrind
counted=(env LD_PRELOAD="$PREFIX/lib/libcounting.so" valgrind -q --tool=callgrind '--toggle-collect=uncounted_*'
	--collect-atstart=yes --dump-before=mark)

# each COUNTS LOG: the instructions between the two marks, for each operation.
each() { ratio "$(instructions "$1.2")" "$(sed -n 's/^counted //p' "$2")"; }

# theirs OPERATION SIZE QUEUES OPTION...: appends perftest's figure to the file "theirs".
theirs() {
	local bw=("ib_$1_bw" -x 0 -F -N -u 19 -s "$2" -q "$3" -n $((8192 / $3)) "${@:4}") server=() receiving=0
	rm -f counts*
	[ "$1" != send ] || server=(env COUNT_RECEIVES=1 "${counted[@]}" --callgrind-out-file=counts.server)
	pair "${server[@]}" "${bw[@]}" -d rxe0 -- "${counted[@]}" --callgrind-out-file=counts "${bw[@]}" -d rxe1 localhost
	[ "$1" != send ] || receiving=$(each counts.server server.log)
	echo "$(awk "BEGIN { print $(each counts err) + $receiving }") ${*:4}" >>theirs
}

for operation in write read send; do
	for size in 64 4096; do
		for queues in 1 8; do
			rm -f counts* theirs
			"${counted[@]}" --callgrind-out-file=counts loopnic_posting "$operation" $size $queues 8192 2>err
			ours=$(each counts err)

			# Two lists that are each as long as perftest's usual queue; and inline data where it fits.
			best=(-t 256 -l 128 -Q 128)
			[ "$operation" != send ] || best+=(-r 256 --recv_post_list 128)
			with_perftest theirs "$operation" $size $queues "${best[@]}" >step.out
			[[ $size != 64 || $operation == read ]] ||
				with_perftest theirs "$operation" $size $queues "${best[@]}" -I 64 >step.out
			read -r least options < <(sort -n theirs)
			echo "$operation $size, $queues queues: $ours against $least, ratio $(ratio "$ours" "$least") ($options)"
		done
	done
done
