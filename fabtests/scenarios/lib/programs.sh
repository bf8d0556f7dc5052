# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Running programs, and checking what they say. Output goes to the files out, err and server.log.

# As cat, without the new process that is dear under emulation.
print_file() {
	local lines
	mapfile -t lines <"$1"
	[ ${#lines[@]} = 0 ] || printf '%s\n' "${lines[@]}"
}

# Control connections over TCP come after the RDMA listener in some programs, and before in others.
is_listening() {
	if [[ " ${server_command[*]} " =~ \ (fi_pingpong|ib_[a-z_]+|ibv_rc_pingpong|iperf3)\  && " ${server_command[*]} " != *" -R "* ]]; then
		grep -qsE ' 0+:0000 0A ' /proc/net/tcp /proc/net/tcp6
	else
		[[ $(rdma resource show cm_id) == *LISTEN* ]]
	fi
}

server_ready() { ! kill -0 "$server" 2>/dev/null || is_listening; }

# serve COMMAND...: starts a server, and returns once it listens.
serve() {
	echo "server: $*"
	server_command=("$@")
	timeout -k 2 "${PROGRAM_LIMIT:-120}" "$@" &>server.log &
	server=$!
	wait_until server_ready
}

served() {
	local status=0
	wait "$server" || status=$?
	print_file server.log
	[ $status = 0 ] || fail "the server ended with status $status"
}

stop_server() {
	kill "$server" 2>/dev/null || true
	wait "$server" || true
	print_file server.log
}

# attempt COMMAND...: sets status and elapsed_ms.
attempt() {
	local start=${EPOCHREALTIME/[.,]/}
	echo "run: $*"
	status=0
	timeout -k 2 "${PROGRAM_LIMIT:-120}" "$@" >out 2>err || status=$?
	elapsed_ms=$(((${EPOCHREALTIME/[.,]/} - start) / 1000))
	[ -n "${QUIET:-}" ] || print_file out
	print_file err
}

# exits STATUS[|STATUS] COMMAND...
exits() {
	attempt "${@:2}"
	[[ $status =~ ^($1)$ ]] || { cat server.log 2>/dev/null || true; gojq -c 'del(.a, .b)' report.json 2>/dev/null || true; fail "status $status, not $1"; }
}

# pair SERVER... -- CLIENT...: both must succeed. The cable is watched from their start.
pair() {
	local words=()
	while [ "$1" != -- ]; do words+=("$1") && shift; done
	watch_cable
	serve "${words[@]}"
	exits 0 "${@:2}"
	served
}

# both TARGET COMMAND...: the same command as server, and as the client of TARGET.
both() { pair "${@:2}" -- "${@:2}" "$1"; }

# with_perftest STEP...: perftest calibrates its clock after the transfer, and gives up if the guest
# is paused meanwhile. For that failure alone, the step is run again. Its variables are lost.
with_perftest() {
	local try
	for try in 1 2 3; do
		# In the background, since set -e does not hold on the left of &&.
		(trap '[ -z "$(jobs -rp)" ] || stop_server' EXIT; "$@") &>step.log &
		wait $! && print_file step.log && return
		print_file step.log
		grep -q 'Correlation coefficient' step.log || break
	done
	fail "try $try of: $*"
}

contains() { grep -qE -- "$2" "$1" || { tail "$1" || true; fail "$1 lacks: $2"; }; }

lacks() {
	local status=0
	grep -E -- "$2" "$1" || status=$?
	((status)) || fail "$1 has: $2"
	((status == 1)) || fail "$1 could not be searched for: $2"
}

within() {
	echo "took $elapsed_ms ms of $1 s"
	((elapsed_ms <= $1 * 1000)) || fail "that is too long"
}

# said FINDING [FILE]: the provider printed one line, and it has this id.
said() {
	[ "$(grep -c '^ofi_loopnic: ' "${2:-err}")" = 1 ] || fail "the provider should print one line"
	contains "${2:-err}" "^ofi_loopnic: $1: "
}

# refused FINDING COMMAND...: an ordinary failure within 5 s, the one line, and no traffic.
refused() {
	watch_cable
	attempt "${@:2}"
	((status > 0 && status < 124)) || fail "status $status is no ordinary failure"
	said "$1"
	within "${REFUSAL_LIMIT:-5}"
	cable_idle
}

# json FILTER [FILE]: the filter must hold. gojq starts ten times as fast as jq 1.6.
json() { gojq -e "$1" "${2:-out}" >/dev/null || fail "${2:-out} does not meet: $1"; }

# mpi RANKS: sets mpirun to a command that runs the MPI program.
mpi() {
	need mpirun openmpi-bin
	[ -x "$PREFIX/bin/loopnic_mpi" ] || skip "loopnic_mpi was not built, since configure found no MPI"
	[[ $SOFT != siw || $(fi_info --version) != *'libfabric: 2.'* ]] ||
		skip "Open MPI needs remote CQ data, which libfabric 2 does not offer on iWARP, on plain verbs either"
	mpirun=(mpirun --allow-run-as-root --oversubscribe --mca mpi_yield_when_idle 1 --mca btl self
		-n "$1" loopnic_mpi)
}

# breaks PERFTEST_COMMAND...: it gets an error completion after cable break.
breaks() {
	watch_cable
	fi_loopnic run --pin --pair --timeout 60 -- "$@" -F -R -D 100 &>perftest.log &
	wait_until cable_busy
	cable break 0
	wait $! || true
	contains perftest.log 'Completion with error'
	crossed 1
	contains <(cable status 0) '^eth0 broken '
	cable repair 0
}

# conda_mpi VARIABLE: puts the MPI under that prefix first, with the programs that check-matrix built for it.
conda_mpi() {
	[ -n "${!1:-}" ] || skip "$1 is not set; make check-matrix runs this"
	PATH=${!1}/bin:$PATH
}
