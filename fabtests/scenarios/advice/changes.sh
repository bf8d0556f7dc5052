# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# after a failure, test names what has changed on the host, and blames no port
rig rxe
prepared_ipv4
watch_cable
fi_loopnic test --op write --size 4k --duration 60s --json=report.json &>test.log &
wait_until test_is_running
ip addr del "$B/24" dev eth1
wait $! && fail "it should not pass"
json "any(.findings[]; .message == \"Since the start: the address $B was removed from eth1.\") and
	all(.ports[]; .health == \"unknown\")" report.json
lacks test.log 'pulled|Check the cable'
