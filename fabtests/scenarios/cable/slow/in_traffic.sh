# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# faults begin and end while RDMA flows, and a single payload packet can be lost
rig rxe
use_layer
flows() { watch_cable && wait_until cable_busy; }
# A gap in the sequence numbers, as the receiver's NAK on the cable tells of it.
naks() { frames 'ether src 52:54:00:00:00:0b and ip6[48] = 0x11 and ip6[60] = 0x60' && wc -l <frames; }
one_loss_showed() { (($(tally eth0 lost) == 1 && $(naks) > 0)); }

serve loopnic_rma_bw -I 1000000
loopnic_rma_bw -I 1000000 localhost &>client.log &
flows
cable impair 0 --direction a_to_b --loss 100% --only payload --after 100 --count 1
wait_until one_loss_showed
cable impair 0 --delay 5ms
flows
cable repair 0
flows
kill $!
stop_server
