# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a lab's command passes on a card, and its reports name the cable, its module and the flow control
# Rig: --speed 2M
card_rig rxe
export LOOPNIC_CARD=mlx5
quick=(fi_loopnic test --op write --size 64k)

watch_cable
exits 0 "${quick[@]}" --min-bandwidth 90% --label cable=A17 --label 'rack=<B> 2' \
	--json=report.json --junit junit.xml --html page.html
test_crossed 65536
json '.labels == {cable: "A17", rack: "<B> 2"} and .findings == [] and .a.speed_mbps == 2 and
	all(.results[]; .efficiency_percent > 0) and
	(.a.module | .serial == "SN0017" and .temperature_c == 41.5 and .rx_power_dbm == [0, -3.0103, -10, -40])' report.json
contains out '^labels: cable=A17, rack=<B> 2$'
contains out 'module: Example Optics, part Q28-SR4, serial SN0017, 41.5 C, receives 0.0/-3.0/-10.0/-40.0 dBm'
[ "$(xmllint --xpath 'string(//property[@name="label.rack"]/@value)' junit.xml)" = '<B> 2' ]
[[ $(xmllint --xpath 'string(//testsuite/@name)' junit.xml) == *cable=A17* ]]
contains page.html '<title>PASS: .*cable=A17, rack=&'

exits 0 fi_loopnic compare report.json report.json --html compared.html
contains out '^1 = loopnic-vm rxe0,rxe1 cable=A17, rack=<B> 2 '
contains compared.html 'cable=A17.*module SN0017'

LOOPNIC_CARD_MBPS=2 exits 1 "${quick[@]}" --direction a_to_b
contains out 'and the link carries only 2 Mb/s'

exits 0 "${NOBODY[@]}" fi_loopnic list --json
json '[.ports[].module] == [null, null]'

quiet_doctor
LOOPNIC_CARD=irdma finds flow-control
[[ $fix == *'ethtool -A eth0 rx on tx on'*'ethtool -A eth1 rx on tx on' ]]
LOOPNIC_CARD=irdma LOOPNIC_CARD_PFC=8 healthy
