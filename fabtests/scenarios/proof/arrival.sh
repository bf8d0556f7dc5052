# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# unreliable payload is crossed only if it arrived, whatever else the cable carried
rig rxe
prepared_ipv4
chatter="ping -qc 2 -i 0.05 $LINK_LOCAL_B%eth0 >/dev/null"

for kind in uc mc; do
	REPORT='.record == "complete" and .connection_count == 1 and .loss.b_to_a == 0' \
		expect_verdict crossed 0 -- loopnic_workload "$kind,$ACROSS,64"
	sent_across 64
done
expect_verdict looped 1 -- loopnic_workload "mc,$INSIDE_A,64"

cable impair 0 --loss 100% --only payload
for kind in ud uc mc; do
	REPORT='all(.connections[]; .crossed != true or .payload == false)' expect_unproven 'nothing shows that the payload' -- \
		sh -c "$chatter; loopnic_workload cm,$ACROSS,0 $kind,$ACROSS,64"
	no_payload_on_cable
done
cable repair 0

# The kernel keeps these datagrams inside the sender's device.
ip -batch - <<<$'addr add fd00::1/64 dev eth0 nodad\naddr add fd00::2/64 dev eth1 nodad'
wait_until grep -qs fd00 /sys/class/infiniband/rxe1/ports/1/gids/{1,2,3}
expect_verdict looped 1 -- sh -c "$chatter; loopnic_workload ud,fd00::2,fd00::1,64"
cable_idle
