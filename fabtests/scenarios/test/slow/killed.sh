# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a burn-in keeps to its time, and one that is killed leaves the reports that it last wrote
rig
watch_cable
QUIET=1 exits 0 fi_loopnic test --duration 20s --json=report.json --html page.html
gojq -c '[.seconds, (.loops[0].timeline | length)]' report.json
json '.seconds >= 20 and .seconds < 22 and (.results | length) == 36 and
	all(.results[]; .checked_bytes == .moved_bytes)' report.json
payload_crossed

rm report.json page.html
fi_loopnic test --op write --size 4k --duration 1h --json=report.json --junit junit.xml --html page.html &
wait_until test -e page.html
kill -KILL $!
json '(.passed | not) and (.finished | not) and .interrupted and .results[0].messages > 0' report.json
xmllint --noout junit.xml
contains page.html '</html>'
