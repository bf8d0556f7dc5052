# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# run names a path MTU that is too large, and a leftover server; it advises no kill
rig rxe
pingpong=(--pin --pair -- ibv_rc_pingpong -m 4096 -s 8192 -n 30)

attempt fi_loopnic run --timeout 5 --json=report.json "${pingpong[@]}"
((status)) || fail "it should not pass"
contains err '^error: path-mtu: .* 4096, but rxe[01] has 1024'
take_next_step

serve ibv_rc_pingpong -g 0
holder=$(pgrep -x ibv_rc_pingpong)
REPORT=".findings[0] | .id == \"port-in-use\" and (.message | contains(\"ibv_rc_pingpong (pid $holder)\"))" \
	expect_verdict idle 1 "${pingpong[@]}"
json '.next_step == null and .findings[0].fix == ""' report.json
stop_server
expect_verdict crossed 0 "${pingpong[@]}"
crossed $((30 * 8192))

# A fault that was named before the start is the next step, once the command has failed.
tc qdisc add dev eth0 root netem loss 100%
attempt fi_loopnic run --timeout 2 --json=report.json --pin --pair -- ibv_rc_pingpong -n 5
json '.next_step == "sudo tc qdisc del dev eth0 root"' report.json
