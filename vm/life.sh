# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # fi_loopnic_vm owns the settings
# The guest's life from boot to its exit status, and the processes that it needs.

# Processes, or groups of them, that end with this one. Even after SIGKILL, the kernel tells the bound ones.
children=()
bound=(setpriv --pdeathsig TERM)

stop_children() {
	local child
	for child in "${children[@]}"; do kill -- "$child" 2>/dev/null || true; done
	for child in "${children[@]}"; do wait "${child#-}" 2>/dev/null || true; done
	children=()
}

end_job() {
	trap '' HUP INT QUIT TERM
	# If a signal arrives just as `wait` reaps a child, bash loses that child's status, and the next
	# `wait` for it lasts until no child is left. So the sweeper must be able to end by itself.
	exec {lifeline}>&-
	stop_children
	rm -rf "$job"
	kill "$sweeper" || true
	wait "$sweeper" || true
} 2>/dev/null

begin_job() {
	job=$(mktemp -d --tmpdir loopnic-vm.XXXXXXXX)
	job=$(realpath "$job")
	# SIGKILL runs no trap. This sweeper removes the folder once no process holds the lifeline open.
	# shellcheck disable=SC2016 # the inner shell expands it
	exec {lifeline}> >(exec setsid sh -c 'read -r _; rm -rf "$0"' "$job" &>/dev/null)
	sweeper=$!
	trap end_job EXIT
	trap 'exit 129' HUP
	trap 'exit 130' INT
	trap 'exit 131' QUIT
	trap 'exit 143' TERM
}

# interruptibly COMMAND...: bash would put its traps off until a command in the foreground ends.
interruptibly() {
	set -m
	"$@" </dev/null &
	set +m
	children=("-$!")
	wait $!
	children=()
}

compile() { # NAME SOURCE...
	"${CC:-cc}" -O1 -D_GNU_SOURCE -pthread -I"$top/include" -o "$job/$1" "${@:2}" -lutil ||
		die "cannot compile $1; a checkout's fi_loopnic_vm needs a C compiler"
}

# An installation has the two programs. A checkout need not have been built.
provide_programs() {
	local top=$parts/..
	if [ -e "$parts/relay/main.c" ]; then
		TMPDIR=$job compile loopnic_relay "$parts"/relay/*.c "$top"/src/model/{base,units}.c
		TMPDIR=$job compile loopnic_streams "$parts"/streams/*.c
	else
		cp "$parts"/loopnic_{relay,streams} "$job"
	fi
}

# await_command PID: ends that machine if its command has not begun in time, and then sets has_hung.
await_command() {
	local deadline=$((SECONDS + boot_limit))
	while [ ! -e "$job/started" ] && kill -0 "$1" 2>/dev/null; do
		((SECONDS <= deadline)) || { has_hung=yes && kill "$1" && return; } 2>/dev/null || return 0
		sleep 0.1
	done
}

# Sets qemu_status, streams_status and has_hung.
boot() {
	local streams machine
	qemu_status=0 streams_status=0 has_hung=''
	make_pipes
	"${bound[@]}" "$job/loopnic_relay" "$job/pipes" "$router" "$captures" "$capture_bytes" "${segments[@]}" >/dev/null &
	children=($!)
	"${bound[@]}" "$job/loopnic_streams" outside "$job/pipes" "$pass_stdin" <&0 &
	streams=$!
	# The pipe is open for QEMU's whole life, so its reader ends with QEMU even if that fails to start.
	"${bound[@]}" timeout --foreground -k 2 "$limit" qemu-system-x86_64 "${qemu[@]}" \
		&>"$job/qemu.log" 7>"$job/pipes/streams.out" &
	machine=$!
	children+=("$streams" "$machine")
	await_command $machine
	wait $machine || qemu_status=$?
	unset 'children[2]'
	# A reader that takes nothing more must not hold the command past its limit.
	[[ $qemu_status != @(124|137) ]] || { sleep 0.2 && kill $streams 2>/dev/null; } || true
	wait $streams || streams_status=$?
	unset 'children[1]'
	stop_children
}

# Under emulation, a kernel that patches its own code at boot now and then trips over the patch. More
# rarely a boot hangs.
run_guest() {
	local attempt cause
	for attempt in 1 2 3; do
		boot
		if [ -n "$has_hung" ]; then
			cause="the guest did not begin its command within $boot_limit s"
		elif grep -qs 'int3: ' "$job/console"; then
			cause='the kernel crashed before the command began'
		else
			break
		fi
		if [ -e "$job/started" ] || [ $attempt = 3 ]; then break; fi
		echo "fi_loopnic_vm: $cause; booting again" >&2
	done
}

# The first line of an oops, a panic, or a report of lockdep or another checker. Stalls are left
# out, since a busy outer machine causes them.
kernel_report() { # LOG
	local lockdep='possible .*(deadlock|detected)|inconsistent lock state|.*lock order detected|suspicious RCU usage'
	lockdep+='|bad unlock balance|bad contention|held lock freed|lock held when returning|.* still has locks held|Nested lock'
	tr -d '\r' <"$1" | sed -E 's/^(\[[ 0-9.]+\])?(\[ *[CT][0-9]+\])? *//' | grep -av '^BUG: workqueue lockup' |
		grep -aEm 1 "^(\[ )?(Kernel panic|Oops|BUG: |kernel BUG at|.*: [0-9a-f]{4} \[#[0-9]+\]|WARNING: ($lockdep))"
}

# What follows a panic's first line says nothing of its cause.
show_log() { # LOG
	sed '/is not connected to host network/d; /terminating on signal/d' "$job/qemu.log"
	tr -d '\r' <"$1" | sed '/Kernel panic/q' | tail -n 80
} >&2

conclude() {
	local log report
	touch "$job"/{console,log}
	for log in "$job"/{console,log}; do
		report=$(kernel_report "$log") || true
		[ -z "$report" ] || { show_log "$log" || true; die "the guest's kernel reported: $report"; }
	done
	[ ! -s "$job/status" ] || exit $((streams_status == 125 ? 125 : $(<"$job/status")))
	show_log "$job/console" || true
	[ -z "$has_hung" ] || die "the guest did not begin its command within $boot_limit s; --boot-timeout gives it longer"
	[[ $qemu_status != @(124|137) ]] || ((SECONDS < limit || !limit)) || die "the guest ran past its limit of $limit s" 124
	die "the guest stopped before its command ended"
}
