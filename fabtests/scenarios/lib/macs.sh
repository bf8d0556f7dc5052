# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# The destination MAC that the kernel resolves for each QP and address handle. A card sends to it. rxe
# ignores it and asks the IP stack, so a capture alone does not show what a card would do.

TRACING=/sys/kernel/tracing
MAC_A=52:54:00:00:00:0a MAC_B=52:54:00:00:00:0b

# The first argument of rxe_init_av() is the core's struct rdma_ah_attr, for rdma_cm's own handles too.
trace_macs() {
	mountpoint -q $TRACING || mount -t tracefs tracefs $TRACING
	[ -e $TRACING/events/kprobes/av ] ||
		echo 'p:av rxe_init_av sgid=+16(+0(%di)):x8[16] dgid=+8(%di):x8[16] dmac=+48(%di):x8[6]' >$TRACING/kprobe_events
	echo 1 >$TRACING/events/kprobes/av/enable
}

# resolving STEP...: runs the step, and writes the file "macs" with a line "FROM>TO MAC" for each pair of
# NICs. A GID's last two bytes tell whose it is.
resolving() {
	: >$TRACING/trace
	"$@"
	ip -json addr >addresses.json
	# shellcheck disable=SC2016 # the variables are jq's
	gojq -Rrn --slurpfile links addresses.json '
		def bytes(name): capture(name + "=[{](?<list>[^}]*)").list / "," | map(ltrimstr("0x") | ("0" + .)[-2:]);
		def hex: [(. / 16 | floor), . % 16] | map("0123456789abcdef"[.:. + 1]) | add;
		def tail: if test(":") then split(":")[-1] | ("000" + .)[-4:] else split(".")[2:] | map(tonumber | hex) | add end;
		($links[0] | map(.ifname as $nic | .addr_info[] | {(.local | tail): $nic}) | add) as $nics |
		[inputs | select(test("dmac=")) | "\($nics[bytes("sgid")[14:] | add])>\($nics[bytes("dgid")[14:] | add]) \(bytes("dmac") | join(":"))"] | unique[]
	' $TRACING/trace >macs
	print_file macs
}

# resolved "FROM>TO MAC"...: these, and nothing else.
resolved() { [ "$(<macs)" = "$(printf '%s\n' "$@")" ] || fail "the kernel should have resolved: $*"; }

# pinned BYTES STEP...: each end resolved the other's MAC, and the payload was on the cable.
pinned() {
	watch_cable
	resolving "${@:2}"
	resolved "eth0>eth1 $MAC_B" "eth1>eth0 $MAC_A"
	crossed "$1"
}
