# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Steps for ports on a switch or a router. Each link has a capture of its own.

# rails PORTS: the addresses and routes that the rig's router expects, and a device on the first NICs.
rails() {
	# The rig has them as it boots, and a reset leaves some.
	ip -force -batch /run/vm/rails 2>/dev/null || true
	rig "$SOFT" "$1"
}

watch_links() {
	local file n
	link_start=()
	for file in "$LOOPNIC_VM_CAPTURES"/eth*.pcap; do
		n=${file##*/eth}
		link_start[${n%.pcap}]=$(capture_size "$file")
	done
}

# read_link NIC: sets sent and received, in RDMA bytes since watch_links.
read_link() {
	local mac counts rdma='udp port 4791'
	[ "$SOFT" = rxe ] || rdma=tcp
	rdma="($rdma or (vlan and $rdma))"
	# A NIC in another namespace has the address that it booted with.
	printf -v mac 52:54:00:00:00:%02x $(($1 + 10))
	[ ! -e "/sys/class/net/eth$1" ] || read -r mac <"/sys/class/net/eth$1/address"
	counts=$(loopnic_cable "$LOOPNIC_VM_CAPTURES/eth$1.pcap" "${link_start[$1]}" "ether src $mac and $rdma" "ether dst $mac and $rdma") ||
		fail "the capture of eth$1 cannot be read"
	read -r sent received <<<"$counts"
	echo "link $1: $sent bytes sent, $received received"
}

# links_carried BYTES NIC...: each sent and received so much.
links_carried() {
	local n
	(($# > 1)) || fail "no link is named"
	for n in "${@:2}"; do
		read_link "$n"
		((sent >= $1 && received >= $1)) || fail "the link should have carried $1 bytes each way"
	done
}

links_idle() {
	local n
	for n; do
		read_link "$n"
		((sent + received == 0)) || fail "the link should have been idle"
	done
}

# qualifies STATUS HEALTHS [OPTION]...: a quick test gives the ports these healths, in their order.
qualifies() {
	local healths
	watch_links
	rm -f report.json
	QUIET=1 PROGRAM_LIMIT=200 attempt "${AS[@]}" fi_loopnic test --op write --size 4k --json=report.json "${@:3}"
	healths=$(gojq -r '[.ports[].health] | join(" ")' report.json)
	[ "$status $healths" = "$1 $2" ] || { cat out && fail "status $status, $healths; it should be $1, $2"; }
}

# blames PORT WORDS: its reason in report.json ends its first sentence with these.
blames() {
	gojq -r ".ports[] | select(.name == \"$1\").reasons[0]" report.json | tee reason
	contains reason "$2\."
}

link_is_busy() {
	read_link "$1" >/dev/null
	((sent + received > 0))
}

flap() {
	cable unplug "eth$1"
	sleep 1
	cable plug "eth$1"
}

# break_link NIC FAULT WAY SEED
break_link() {
	case $2 in
	none) ;;
	flap) flap "$1" ;;
	unplug) cable unplug "eth$1" && wait_until links_are down "eth$1" ;;
	one-way) cable impair "eth$1" --loss 100% --direction "$3" ;;
	*) cable impair "eth$1" "--${2% *}" "${2#* }" --direction "$3" --seed "$4" --only rdma ;;
	esac
}

# random_faults COUNT FIRST_SEED: the commands of the guide to a health check, on 3 to 8 ports with one
# fault or none. It comes before `up`, before the check, or in the check's first round.
random_faults() {
	local -A tally=()
	local seed ports victim fault way moment names list others n words guide healths job
	mapfile -t guide < <("$SCENARIOS/../lib/code_blocks" sh docs/health-check.md)
	[[ ${guide[0]} == *' up --ports '* && ${guide[1]} == *' test --ports '* ]] || fail "the guide has other commands"
	for ((seed = $2; seed < $2 + $1; seed++)); do
		RANDOM=$seed ports=$((RANDOM % 6 + 3)) victim=$((RANDOM % ports)) names=() others=()
		pick fault none 'loss 2%' 'loss 100%' 'duplicate 2%' 'corrupt 2%' 'corrupt-payload 5%' unplug unplug one-way flap flap
		pick way out in
		pick moment before before during
		[[ $fault != unplug || $moment != before ]] || pick moment boot before
		[ "$fault" != flap ] || moment=during
		echo "== seed $seed: $ports ports; $fault, $way, on eth$victim, $moment ($SECONDS s)"
		for ((n = 0; n < ports; n++)); do
			names+=("$SOFT$n")
			[[ $n == "$victim" && $fault != none ]] || others+=("$n")
		done
		list=$(IFS=, && echo "${names[*]}")

		[ "$moment" != boot ] || break_link $victim "$fault" "$way" "$seed"
		read -ra words <<<"${guide[0]/mlx5_*,mlx5_3/$list}"
		QUIET=1 exits "$([ "$moment" = boot ] && echo 1 || echo 0)" "${words[@]}"
		[ "$moment" != before ] || break_link $victim "$fault" "$way" "$seed"
		watch_links
		if [ "$moment" = during ]; then
			n=0.$((RANDOM % 6))
			(wait_until link_is_busy 0 && sleep "$n" && break_link $victim "$fault" "$way" "$seed") &
			job=$!
		fi
		rm -f health.json
		read -ra words <<<"${guide[1]/mlx5_*,mlx5_3/$list}"
		QUIET=1 PROGRAM_LIMIT=300 attempt "${words[@]}"
		[ "$moment" != during ] || wait "$job"

		read -ra healths < <(gojq -r '.ports | sort_by(.name) | map(.health) | join(" ")' health.json)
		echo "status $status: ${healths[*]}"
		[[ $status == "$([ "$fault" = none ] && echo 0 || echo 1)" && ${#healths[@]} == "$ports" ]] ||
			{ tail -n 30 out && fail "that is the wrong result"; }
		for n in "${others[@]}"; do [ "${healths[n]}" != bad ] || { tail -n 30 out && fail "a sound port is bad"; }; done
		[[ $fault == none || ${healths[victim]} == @(bad|suspect) ]] || { tail -n 30 out && fail "the port at fault is not named"; }
		# Among three ports, or after rounds that passed, its partners may be at fault instead.
		[[ $fault == none || $ports == 3 || $moment == during || ${healths[victim]} == bad ]] ||
			{ tail -n 30 out && fail "the port at fault should be bad"; }
		[ "$fault" = none ] && n='all good' || n="the faulty port is ${healths[victim]}"
		tally[$n]=$((${tally[$n]:-0} + 1))
		links_carried 65536 "${others[@]}" >/dev/null
		for ((n = ports; n < 8; n++)); do links_idle $n >/dev/null; done

		cable repair 0
		cable plug 0
		wait_until links_are up "eth$victim"
		wait_until links_ready "eth$victim"
		QUIET=1 exits 0 fi_loopnic down
	done
	print_tally
}
