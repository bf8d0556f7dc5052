# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Steps for soft devices that stand in for cards. What each card must give is in docs/cards.md.

# shellcheck disable=SC2016 # the backquotes are Markdown's
card_rows() { sed -n 's/^| `\([a-z0-9-]*\)`[^|]*|/\1|/p' "$SCENARIOS/../../docs/cards.md" | tr -d ' ' | grep -E '^[^|]*\|(crossed|unproven)'; }

# The card's RDMA counters are made from copies of the RDMA frames.
copy_rdma_frames() {
	local n way addresses=("$A" "$B")
	modprobe dummy numdummies=0
	for n in 0 1; do
		echo 0 >"/sys/class/infiniband/rxe$n/ports/1/hw_counters/lifespan"
		for way in out:egress in:ingress; do
			ip link add "${way%:*}$n" type dummy
			# Its own router solicitations would count as RDMA.
			echo 1 >"/proc/sys/net/ipv6/conf/${way%:*}$n/disable_ipv6"
			ip link set "${way%:*}$n" up
			nft -f - <<-END
				add table netdev card
				add chain netdev card ${way#*:}$n { type filter hook ${way#*:} device eth$n priority 0; }
				add rule netdev card ${way#*:}$n udp dport 4791 dup to "${way%:*}$n"
			END
		done
		for way in arp own; do
			ip link add "$way$n" type dummy
			echo 1 >"/proc/sys/net/ipv6/conf/$way$n/disable_ipv6"
			ip link set "$way$n" up
		done
		nft add rule netdev card "ingress$n" ip saddr "${addresses[n]}" udp dport 4791 dup to "own$n"
		nft add rule netdev card "egress$n" arp operation request dup to "arp$n"
	done
}

# card_rig [rxe|siw]: from here on, fi_loopnic takes the devices for the card in LOOPNIC_CARD.
card_rig() {
	rig "${1:-rxe}"
	[ "$SOFT" = siw ] || copy_rdma_frames
	prepared_ipv4
	mkdir -p bin
	printf '#!/bin/sh\nLD_PRELOAD=%s exec %s "$@"\n' "$PREFIX/lib/libloopnic-card.so" "$PREFIX/bin/loopnic_on_card" >bin/fi_loopnic
	chmod +x bin/fi_loopnic
	PATH=$PWD/bin:$PATH
}

# gives VERDICT BYTES ARGUMENT...: an honest run, whose payload is on the cable whatever the verdict.
gives() {
	expect_verdict "$1" "$([ "$1" = crossed ] && echo 0 || echo 3)" "${@:3}"
	sent_across "$2" >/dev/null
}

# card_holds ROW: each command gives what the row says.
card_holds() {
	local usual small datagrams unrecorded calibrates result quick=(fi_loopnic test --size '64,64k' --op 'write,send' --json)
	IFS='|' read -r LOOPNIC_CARD usual small datagrams unrecorded calibrates result _ <<<"$1"
	export LOOPNIC_CARD
	echo "== $LOOPNIC_CARD ($SECONDS s)"

	gives "$usual" 262144 -- loopnic_workload "cm,$ACROSS,262144"
	gives "$small" 1 -- loopnic_workload "cm,$ACROSS,1"
	if [ "$SOFT" = rxe ]; then
		gives "$usual" 1 -- loopnic_workload "rc,$ACROSS,1"
		gives "$datagrams" 64 -- loopnic_workload "ud,$ACROSS,64"
	fi
	gives "$unrecorded" 262144 --no-record -- loopnic_workload "cm,$ACROSS,262144,400"
	expect_verdict partial 1 -- loopnic_workload "cm,$ACROSS,262144" "cm,$INSIDE_A,1"

	watch_cable
	QUIET=1 exits "$([ "$result" = PASS ] && echo 0 || echo 3)" "${quick[@]}"
	json ".calibrated == (\"$calibrates\" == \"yes\")"
	test_crossed 65536
}

# card_fails_damage: a lost packet and a wrong byte each keep the card from passing.
card_fails_damage() {
	local once=(100% --only payload --direction a_to_b --count 1 --after 700) damage
	for damage in --loss --corrupt-payload; do
		[[ $damage != --loss || $LOOPNIC_CARD != cxgb4 ]] || continue
		cable impair 0 $damage "${once[@]}"
		watch_cable
		QUIET=1 attempt fi_loopnic test --op write --direction a_to_b --size 64k --verify all --json
		json "(.passed | not) and $status != 0"
		test_crossed 65536 1
	done
	cable repair 0
}
