# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# run names the holder of a port of rdma_cm, of TCP and of UDP, and no step repeats a setting
rig
names_holder() { # PID ARGUMENT...
	attempt fi_loopnic run --json=report.json "${@:2}"
	json ".findings[0] | .id == \"port-in-use\" and (.message | contains(\"(pid $1)\"))" report.json
	json '.next_step == null' report.json
	kill "$1"
}
rping=(--pin --server 'rping -s -C 5 -S 4096' -- rping -c -C 5 -S 4096 -a localhost)

serve rping -s
names_holder "$(pgrep -x rping)" "${rping[@]}"
wait "$server" || true
expect_verdict crossed 0 "${rping[@]}"
crossed $((5 * 4096))

for protocol in tcp udp; do
	hold="IO::Socket::INET->new(Proto => '$protocol', LocalPort => 4000, '$protocol' eq 'tcp' ? (Listen => 1) : ())"
	perl -MIO::Socket -e "my \$held = $hold; open READY, '>ready-$protocol'; sleep 100" &
	wait_until test -e "ready-$protocol"
	names_holder $! -- perl -MIO::Socket -e "$hold or die"
done

FI_OFI_LOOPNIC_SIDE=b FI_PROVIDER=$LAYER refused same-port loopnic_listener "$LINK_LOCAL_B%eth1"
lacks err 'export FI_OFI_LOOPNIC_SIDE=b'

cable impair 0 --loss 100%
for command in 'up' 'list --probe' 'doctor'; do
	read -ra words <<<"$command"
	attempt fi_loopnic "${words[@]}"
	cat out err >said
	lacks said "fix: (sudo )?fi_loopnic $command\$"
	[ "$command" = doctor ] || lacks said 'fix: .*fi_loopnic'
done
