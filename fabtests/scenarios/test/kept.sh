# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# signals and closed streams lose no report
rig
quick=(fi_loopnic test --op write --direction a_to_b --size 4k --json=report.json --junit junit.xml)

# As Ctrl-C on a pipe to tee, and then timeout and a hang-up too.
watch_cable
"${quick[@]}" --duration 60 > >(true) &
job=$!
wait_until test_is_running
for signal in INT TERM TERM HUP; do kill -$signal $job; done
wait $job && status=0 || status=$?
((status == 3))
json '.interrupted and .finished and .verdict == "crossed" and .results[0].messages > 0' report.json
xmllint --noout junit.xml

watch_cable
"${quick[@]}" <&- >&- 2>&-
json '.passed' report.json
xmllint --noout junit.xml
test_crossed 4096 1
[ -z "$(find . -name '.fi_loopnic-*')" ]
