# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Steps for run's verdicts.

# The ends of a step of loopnic_workload.
ACROSS=$B,$A INSIDE_A=$A,$A INSIDE_B=$B,$B

# expect_verdict VERDICT STATUS ARGUMENT...: runs `fi_loopnic run`, whose report goes to report.json.
# REPORT is a filter that it must meet too, and RUN_AS holds words that go before the tool.
expect_verdict() {
	local prefix
	read -ra prefix <<<"${RUN_AS:-}"
	watch_cable
	rm -f report.json
	exits "$2" "${prefix[@]}" fi_loopnic run --json=report.json "${@:3}"
	gojq -ec "if .format == 1 and .verdict == \"$1\" and (${REPORT:-true}) then
		{verdict, reason, record, connection_count} else false end" report.json ||
		fail "the verdict should be $1${REPORT:+, with $REPORT}: $(gojq -c \
			'del(.a, .b) | .connections |= unique_by(del(.pid, .to_pid))' report.json)"
}

# expect_unproven REASON ARGUMENT...
expect_unproven() { REPORT="(.reason | test(\"$1\")) and (${REPORT:-true})" expect_verdict unproven "${STATUS:-3}" "${@:2}"; }

# on_both_devices STEP...: runs the step on rxe and then on siw, with IPv4 addresses that cross.
on_both_devices() {
	ipv4 "$B"
	accept_local eth0 eth1
	rig rxe
	"$@"
	rdma -b - <<<$'link delete rxe0\nlink delete rxe1'
	policy_rules "$A" "$B"
	rig siw
	"$@"
}

# A filter for IPv4 frames with payload: not for rdma_cm's own QP, nor an ACK or an MPA frame.
payload_frames() {
	if [ "$SOFT" = rxe ]; then
		CABLE_FILTER='udp port 4791 and udp[12:4] & 0xffffff != 1 and udp[8] != 17' "$@"
	else
		CABLE_FILTER='tcp and ip[2:2] > 20 + (tcp[12] >> 2) and tcp[tcp[12] >> 2:4] != 0x4d504120' "$@"
	fi
}

# sent_across BYTES: so much payload went from B to A.
sent_across() { payload_frames crossed 0 "$1"; }
no_payload_on_cable() { payload_frames cable_idle; }

# flood cable|lo [PAUSE_MS]: UDP, until stop_flood or the scenario's end.
flood() {
	local ends=$LINK_LOCAL_B%eth1,$LINK_LOCAL_A%eth0
	[ "$1" = cable ] || ends=127.0.0.1,127.0.0.1
	loopnic_workload "udp,$ends,1400,4000000,${2:-1}" &
	flood=$!
}

stop_flood() {
	kill "$flood"
	wait "$flood" || true
}
