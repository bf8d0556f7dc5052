# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# device and interface names stay text in every report
export LANG=C.UTF-8
netdev='<b>&"x'"'"
# shellcheck disable=SC2016 # that it is never expanded is the point
device='r<i>$(x)'
ip link add "$netdev" up type veth peer name far
ip link set far up
rdma link add "$device" type rxe netdev "$netdev"
rdma link add rxe1 type rxe netdev far
wait_until links_ready "$netdev" far

exits 0 fi_loopnic test --op write --size 4k --json=report.json --junit junit.xml --html page.html
json '.evidence == "indirect"' report.json
[ "$(gojq -r '[.a, .b][] | select(.netdev != "far") | .device + .netdev' report.json)" = "$device$netdev" ]
[[ $(xmllint --xpath 'string(//testcase[2]/@classname)' junit.xml) == *"$device"* ]]
[[ $(xmllint --html --xpath 'string(//table)' page.html 2>/dev/null) == *"$device ($netdev)"* ]]
lacks page.html '<i>|<b>&"'

exits 0 fi_loopnic up --dry-run --steer
sh -e out
ip addr show dev "$netdev" | grep '198.1[89]'
