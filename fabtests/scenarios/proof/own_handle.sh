# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# an address handle to the sender's own port is a loop as soon as one datagram uses it
rig rxe
prepared_ipv4
across=("ud,$A,$B,64" "ud,$B,$A,64")

REPORT='all(.connections[]; .crossed)' expect_verdict crossed 0 -- loopnic_workload "${across[@]}" "ud,$INSIDE_A,0" "ud,$INSIDE_B,0"
crossed 64
expect_verdict partial 1 -- loopnic_workload "${across[@]}" "ud,$INSIDE_A,1" "ud,$INSIDE_B,0"
crossed 64
# Now each port takes in just as many packets as the other sent.
expect_verdict partial 1 -- loopnic_workload "${across[@]}" "ud,$INSIDE_A,1" "ud,$INSIDE_B,1"
crossed 64

# Pings make up for the frames that did not leave, and two UDP datagrams for those that did not arrive.
disguised="ping -qc 2 -i 0.05 $LINK_LOCAL_B%eth0; loopnic_workload ${across[*]} udp,127.0.0.1,127.0.0.1,10,2,1"
expect_verdict partial 1 -- sh -c "$disguised ud,$INSIDE_A,1 ud,$INSIDE_B,1"
crossed 64
# Nor do they hide loops that were not recorded.
expect_unproven 'also sent 2 other UDP' -- sh -c "${disguised//ud,/rc,}; env -i $PREFIX/bin/loopnic_workload ud,$INSIDE_A,1 ud,$INSIDE_B,1"
crossed 64
