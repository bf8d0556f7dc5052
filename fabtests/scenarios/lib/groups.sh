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
	read -r mac <"/sys/class/net/eth$1/address"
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
	QUIET=1 PROGRAM_LIMIT=200 attempt "${AS[@]}" fi_loopnic test --op write --size 4k --verify all --json=report.json "${@:3}"
	healths=$(gojq -r '[.ports[].health] | join(" ")' report.json)
	[ "$status $healths" = "$1 $2" ] || { cat out && fail "status $status, $healths; it should be $1, $2"; }
}

# blames PORT WORDS: its reason in report.json ends its first sentence with these.
blames() {
	gojq -r ".ports[] | select(.name == \"$1\").reasons[0]" report.json | tee reason
	contains reason "$2\."
}

# random_faults COUNT FIRST_SEED: on 3 to 8 ports with one fault or none, just that port is bad.
random_faults() {
	local seed ports victim fault way expected names others n what words
	for ((seed = $2; seed < $2 + $1; seed++)); do
		RANDOM=$seed ports=$((RANDOM % 6 + 3)) victim=$((RANDOM % ports)) expected=() names=() others=()
		pick fault none 'loss 2%' 'loss 100%' 'duplicate 2%' 'corrupt 2%' 'corrupt-payload 5%' unplug
		pick way out in
		echo "== seed $seed: $ports ports; $fault, $way, on eth$victim ($SECONDS s)"
		[ "$fault" != none ] || victim=-1
		for ((n = 0; n < ports; n++)); do
			names+=("$SOFT$n")
			if ((n == victim)); then expected+=(bad); else expected+=(good) others+=("$n"); fi
		done
		case $fault in
		none) ;;
		unplug) cable unplug "eth$victim" && wait_until links_are down "eth$victim" ;;
		*) cable impair "eth$victim" "--${fault% *}" "${fault#* }" --direction "$way" --seed "$seed" --only rdma ;;
		esac

		qualifies $((victim >= 0)) "${expected[*]}" --ports "$(IFS=, && echo "${names[*]}")"
		links_carried "$CALIBRATION_BYTES" "${others[@]}" >/dev/null
		for ((n = ports; n < 8; n++)); do links_idle $n >/dev/null; done
		case $fault in
		none | unplug | 'loss 100%') what='' ;;
		duplicate*) what=duplicated ;;
		corrupt-payload*) what=damaged ;;
		*) what=lost ;;
		esac
		[ "$way" = out ] && words="what $SOFT$victim sends is" || words="what is sent to $SOFT$victim is"
		[ -z "$what" ] || blames "$SOFT$victim" "at fault: $words $what"

		cable repair 0
		cable plug 0
		((victim < 0)) || wait_until links_are up "eth$victim"
		((victim < 0)) || wait_until links_ready "eth$victim"
	done
}
