# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# plain verbs is looped, also while ping or TCP floods the cable
rig rxe
prepared_ipv4
# shellcheck disable=SC2016 # the inner shell expands them
unpinned=(env FI_PROVIDER=verbs sh -c 'loopnic_rma_bw & until rdma resource show cm_id | grep -q LISTEN; do sleep 0.1; done
	loopnic_rma_bw "$0" && wait $!' "$A")

expect_verdict looped 1 -- "${unpinned[@]}"
cable_idle

# It prints the far device's name, exits 0, and sends nothing on it.
watch_cable
QUIET=1 with_perftest expect_verdict looped 1 --pair -- sh -c "[ \$FI_OFI_LOOPNIC_SIDE = a ] || to=$A
	exec ib_write_bw -R -d {dev} -n 50 \$to" sh
cable_idle

ping -qi 0.01 -s 1400 "$LINK_LOCAL_A%eth1" &>/dev/null &
flood_tcp &
expect_verdict looped 1 -- "${unpinned[@]}"
cable_idle
CABLE_FILTER=icmp6 crossed 14000
CABLE_FILTER=tcp crossed 1 65536

expect_verdict crossed 0 --pair -- loopnic_rma_bw
crossed $((16 * 65536))
