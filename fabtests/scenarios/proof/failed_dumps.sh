# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# failed dumps of RDMA netlink void no verdict
need strace strace
rig rxe
prepared_ipv4

# Once the command has begun, every third request of run's supervisor fails.
watch_cable
fi_loopnic run --json=report.json --ledger ledger -- \
	sh -c "touch begun; until [ -e traced ]; do sleep 0.1; done; loopnic_workload cm,$ACROSS,64,1500; touch ended;
		until [ -e left ]; do sleep 0.1; done" &
job=$!
wait_until test -e begun
strace -qo trace -e trace=sendmsg -e inject=sendmsg:error=EINVAL:when=1+3 -p "$(pgrep -P $job)" &
tracer=$!
wait_until grep -qs INJECTED trace
touch traced
wait_until test -e ended
kill $tracer
wait $tracer || true
touch left
wait $job
json '.verdict == "crossed" and .record == "complete"' report.json
json '.sources.failed_looks > 0' ledger
sent_across 64
