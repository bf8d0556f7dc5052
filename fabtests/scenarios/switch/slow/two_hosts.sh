# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# two hosts on one switch run up and the health check at once, 20 times, and never clash
# Rig: --wiring 0-1-2-3
# Time limit: 900 s
# rxe needs the first namespace before Linux 7.3, so these hosts have siw.
SOFT=siw
for host in 0 1; do
	ip netns add "host$host"
	mkdir "run$host"
	for n in $((2 * host)) $((2 * host + 1)); do
		ip link set "eth$n" netns "host$host"
		ip -n "host$host" link set "eth$n" up
		ip netns exec "host$host" rdma link add "siw$n" type siw netdev "eth$n"
	done
	ip -n "host$host" link set lo up
done
mkdir /run/loopnic
trap 'for n in 0 1 2 3; do rdma link delete "siw$n"; done' EXIT

# on HOST COMMAND [OPTION]...: each host has its own saved loops and journal.
on() {
	# shellcheck disable=SC2016 # the inner shell expands them
	ip netns exec "host$1" sh -c 'mount --bind "$0" /run/loopnic && exec "$@"' "run$1" \
		timeout 60 fi_loopnic "$2" --ports "eth$((2 * $1)),eth$((2 * $1 + 1))" "${@:3}" &>"host$1.log" ||
		{ cat "host$1.log" && fail "$2 failed on host $1"; }
}
on_both() {
	on 0 "$@" &
	on 1 "$@"
	wait $!
}
addresses() { for host in 0 1; do ip -n "host$host" -4 -o addr show scope global; done | sed 's/.* inet \([0-9.]*\).*/\1/'; }

for round in {1..20}; do
	echo "== round $round ($SECONDS s)"
	# Every other time, the first host already has the address that the second would begin with.
	if ((round % 2)); then
		on 1 up --dry-run
		ip -n host0 addr add "$(sed -n 's/^ip addr add \(.*\)\/.* dev eth2$/\1/p' host1.log)/32" dev lo
	fi
	on_both up
	[ -z "$(addresses | sort | uniq -d)" ] || fail "the hosts share an address"
	watch_links
	on_both test --op write --size 4k --direction a_to_b --json
	links_carried "$CALIBRATION_BYTES" 0 1 2 3 >/dev/null
	on_both down
	ip -n host0 addr flush dev lo scope global
done
