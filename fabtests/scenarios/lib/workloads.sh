# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Seeded workloads for run, whose true verdict is known from how they were made.

# pick VARIABLE CHOICE...: not by a command substitution, whose subshell would reseed RANDOM.
pick() {
	local index=$((RANDOM % ($# - 1) + 2))
	printf -v "$1" %s "${!index}"
}

one_in() { ((RANDOM % $1 == 0)); }

# random_step ENDS [BYTES]: sets step, kind and bytes.
random_step() {
	local hold
	kind=cm
	[ "$SOFT" = siw ] || pick kind cm cm cm rc rc uc ud mc
	pick bytes 1 1 64 1000 4096 65536 262144
	pick hold 0 1 1 5 20 100
	bytes=${2:-$bytes}
	[[ $kind == cm || $kind == rc ]] || ((bytes <= 1000)) || bytes=1000
	# An address handle for a group names no peer until it is used.
	[[ $kind != mc || $1 == "$ACROSS" ]] || ((bytes)) || bytes=1
	step=$kind,$1,$bytes,$hold
}

# judged ARGUMENT...: runs the command, and sets verdict, record and reason. The exit status must fit them.
judged() {
	local -A status_of=([crossed]=0 [looped]=1 [partial]=1 [idle]=1 [unproven]=3)
	local exit_status=0
	watch_cable
	rm -f report.json
	timeout -k 2 60 fi_loopnic run --json=report.json "$@" &>run.log || exit_status=$?
	[ -s report.json ] || { cat run.log && fail "run ended with status $exit_status and no report: $*"; }
	IFS=$'\t' read -r verdict record status reason < <(gojq -r '[.verdict, .record, .status, .reason] | @tsv' report.json)
	[[ $status == 0 || $status == 137 ]] || { cat run.log && fail "the workload itself failed: $*"; }
	((exit_status == (status ? status : ${status_of[$verdict]}))) ||
		{ cat run.log && fail "status $exit_status does not fit $verdict: $*"; }
}

count_verdict() { tally[$verdict $record]=$((${tally[$verdict $record]:-0} + 1)); }

# expect_brief_loop ARGUMENT...: the command crosses, and also has a brief loop that is not recorded.
# Polling may catch both ends of that loop, or one, or neither. If it catches neither, the counters must show it.
expect_brief_loop() {
	local doubts='was not seen|an unseen loop is not ruled out|RDMA packets, and only [0-9]+ left the port'
	judged "$@"
	[[ $record == sampled && ($verdict == partial || ($verdict == unproven && $reason =~ $doubts)) ]] ||
		fail "$verdict, $record. $reason"
}

print_tally() {
	local result
	for result in "${!tally[@]}"; do echo "$SOFT: ${tally[$result]} $result"; done | sort
}

# A rule that sends the host's own TCP through lo, and so siw's connections. rxe's keep to the cable.
TO_LO='ip rule add pref 1 lookup local' FROM_LO='ip rule del pref 1'

# second_run STEP: another run, which starts within 0.6 s. Sets foreign to its pid.
second_run() {
	local pause=0.$((RANDOM % 7))
	(sleep "$pause" && exec timeout -k 2 60 fi_loopnic run -- loopnic_workload "$1") &>second.log &
	foreign=$!
}

# compose_honest SEED: sets steps, payload and options, and company to flush, routes, run or nothing.
compose_honest() {
	local ending kind change
	RANDOM=$1 steps=() payload=0
	pick company '' '' '' flush routes run
	[[ $company != flush || $SOFT == rxe ]] || company=routes
	until ((payload)) && { (($1 % 2)) || one_in 2 || ((${#steps[@]} == 4)); }; do
		random_step "$ACROSS"
		# Only sequence numbers show arrival beside another run, and only they can be flushed.
		[[ -z $company || $kind == cm || $kind == rc ]] || continue
		steps+=("$step") payload=$((payload + bytes))
	done
	pick ending '' '' -t -f -eexit
	options=(${ending:+"$ending"})
	pick ends "$INSIDE_A" "$INSIDE_B"
	pick change 'ip route replace 10.9.0.0/16 dev eth0' 'ip rule add to 10.9.0.0/16 lookup 9; ip rule del lookup 9'
	[ "$company" != flush ] || steps+=("reads,$ends,$((RANDOM % 64 + 1))")
	[ "$company" != routes ] || options=(-x "$change") steps+=("cm,$ACROSS,64")
}

# honest_runs COUNT [FIRST_SEED]: each is crossed, beside UDP on the cable and on lo. Every other one is a
# single message. Half of them also have a flush, a change of other routes, or a second run.
honest_runs() {
	local -A tally=()
	local seed steps payload options company ends foreign on_lo
	flood lo 20
	on_lo=$flood
	flood cable 20
	for ((seed = ${2:-0}; seed < ${2:-0} + $1; seed++)); do
		compose_honest $seed
		[ "$company" != run ] || second_run "cm,$ACROSS,4096,5,$((RANDOM % 8 + 1))"
		judged -- loopnic_workload "${options[@]}" "${steps[@]}"
		count_verdict
		[ "$verdict $record" = 'crossed complete' ] || fail "seed $seed, $company ${steps[*]}: $verdict, $record. $reason"
		[ "$company" != run ] || wait "$foreign" || fail "seed $seed, the second run: $(<second.log)"
		sent_across "$payload" >/dev/null
	done
	stop_flood
	flood=$on_lo stop_flood
	print_tally
}

# Adds to script: on siw, a message through lo between two that cross; on rxe, a QP that is connected to itself.
add_detour() {
	local kind ends
	pick bytes 1 64 4096 65536
	if [ "$SOFT" = siw ] || one_in 4; then
		script+="; loopnic_workload -x '$TO_LO' -x '$FROM_LO' cm,$ACROSS,$bytes"
		payload=$((payload + 2 * bytes)) reliable=$((reliable + 2 * bytes))
		[ "$SOFT" = rxe ] || strays=1 loops=1
		return 0
	fi
	pick kind reads reads writes
	pick ends "$INSIDE_A" "$INSIDE_B"
	script+="; loopnic_workload $kind,$ends,$bytes,0,$((RANDOM % 3 + 1))" loops=1
	[[ $kind == reads && $bytes -le 64 ]] || strays=1
}

# Sets script, options, payload (its own, across) and its reliable part, loops, is_recorded and leaves_child; and shows_loop,
# unless every loop sends no packet, and is either an address handle or an unrecorded QP.
# Sets strays if payload stays in the host in a way that may also be called unproven.
compose_workload() {
	local parts way ending ends kind
	script='' options=() payload=0 reliable=0 loops=0 shows_loop=0 is_recorded=1 leaves_child=0 strays=0
	if one_in 8; then options=(--no-record) is_recorded=0; fi
	for ((parts = RANDOM % 3 + 1; parts; parts--)); do
		pick way '' '' '' '' '' '' static cleared dlsym system_call
		pick ending '' '' '' '' '' -eexit -e_exit -ekill
		pick ends "$ACROSS" "$ACROSS" "$ACROSS" "$ACROSS" "$INSIDE_A" "$INSIDE_B"
		if one_in 4; then random_step "$ends" 0; else random_step "$ends"; fi
		if [ "$ends" = "$ACROSS" ]; then
			payload=$((payload + bytes))
			[[ $kind != cm && $kind != rc ]] || reliable=$((reliable + bytes))
		else
			loops=1
			[[ $bytes == 0 && ($kind == ud || ($kind != cm && -n $way${options[*]})) ]] || shows_loop=1
		fi
		[ -z "$way" ] || is_recorded=0
		case $way in
		static) script+=loopnic_static ;;
		cleared) script+="env -i $PREFIX/bin/loopnic_workload" ;;
		dlsym) script+="loopnic_loader dlsym $PREFIX/lib/libworkload.so" ;;
		system_call) script+='loopnic_workload -s' ;;
		*) script+=loopnic_workload ;;
		esac
		pick way ';' '&'
		script+=" $ending $step $way "
	done
	script+='wait'
	if one_in 6; then add_detour; fi
	one_in 10 || return 0
	random_step "$INSIDE_A"
	if one_in 3; then
		script+="; setsid -f sh -c 'echo \$\$ >child; exec sleep 30'" leaves_child=1
	else
		script+="; setsid -f sh -c 'sleep 0.2; exec loopnic_workload $step'" loops=1 shows_loop=1
	fi
}

# Starts what goes on beside the command, and sets foreign and flood to its pids, or to nothing.
# Sets is_lossy if the cable is to lose payload.
start_bystanders() {
	local ends kind
	foreign='' flood='' is_lossy=0
	if one_in 8; then
		is_lossy=1
		cable impair 0 --loss 50% --only payload --count 2 --seed "$seed"
	fi
	if one_in 5; then
		pick ends cable cable lo
		flood "$ends"
	fi
	one_in 5 || return 0
	pick ends "$ACROSS" "$ACROSS" "$INSIDE_A"
	random_step "$ends"
	if one_in 2; then
		second_run "$step"
		return
	fi
	(sleep "0.$((RANDOM % 6 + 1))" && exec loopnic_workload "$step") &
	foreign=$!
}

# random_workloads COUNT [FIRST_SEED]: none is crossed that should not be, and none hides a recorded loop.
random_workloads() {
	local -A tally=()
	local seed about
	for ((seed = ${2:-0}; seed < ${2:-0} + $1; seed++)); do
		RANDOM=$seed
		compose_workload
		start_bystanders
		judged "${options[@]}" -- sh -c "$script"
		count_verdict
		[ -z "$flood" ] || stop_flood
		[ -z "$foreign" ] || wait "$foreign" || contains second.log '^verdict: '
		rm -f second.log
		((!is_lossy)) || cable repair 0
		((!leaves_child)) || kill "$(<child)"
		about="seed $seed, ${options[*]} $script: $verdict. $reason"
		lacks run.log 'loopnic_workload: failed|loopnic_loader: |Segmentation fault'

		if [ "$verdict" = crossed ]; then
			((payload && !shows_loop && !strays && !leaves_child)) || fail "falsely crossed: $about"
			sent_across $((!is_lossy ? payload : reliable ? reliable : 1)) >/dev/null
		fi
		if ((is_recorded && shows_loop && !leaves_child)); then
			[[ $verdict == partial || ($verdict == looped && $payload == 0) ]] || fail "a loop was missed: $about"
		fi
		[[ $verdict != partial && ($verdict != looped || -n $foreign) ]] || ((loops)) || fail "there was no loop: $about"
		[[ $verdict != idle ]] || ((!payload)) || fail "there was payload: $about"
	done
	print_tally
}

# many_connections COUNT: they are counted exactly. Sets peak_kib to the most memory that run had.
many_connections() {
	# shellcheck disable=SC2016 # the inner shell expands it
	PROGRAM_LIMIT=1500 REPORT=".connection_count == $1 and .record == \"complete\" and
		(.connections | length) == ([$1, 1000] | min) and all(.connections[]; .crossed and .payload)" \
		expect_verdict crossed 0 -- sh -c 'loopnic_workload "$0" && grep VmHWM /proc/$PPID/status' "cm,$ACROSS,100,0,$1"
	sent_across $((100 * $1))
	read -r _ peak_kib _ <out
}
