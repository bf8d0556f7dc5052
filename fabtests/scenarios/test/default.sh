# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the default test passes as nobody on a bare rig, and writes its reports
rig
unset FI_PROVIDER_PATH
watch_cable
exits 0 prlimit --memlock=$((8 * MIB)) "${NOBODY[@]}" fi_loopnic test --json=report.json --junit junit.xml --html page.html
contains out '^PASS$'
contains out '^fi_loopnic [0-9.]+ on loopnic-vm, .*: fi_loopnic test --json'
contains out ': GUID '
[ ! -s err ]
lacks out 'CEILING|not calibrated|^note'

json '.format == 1 and .passed and .finished and .verdict == "crossed" and all(.errors[]; .benign) and
	(.results | length) == 36 and
	[.ports[0], .loops[0] | .checks[] | select(.result == "pass").id] ==
		["link", "speed", "tested", "crossing", "delivery", "payload", "errors"] and
	all(.results[]; .wrong_bytes == 0 and .checked_bytes == .moved_bytes and .checked_bytes > 0 and .wire_bps > 0 and .queues == 1 and
		(.latency_us | .min <= .p50 and (.p99 != null) == (.samples >= 299) and .p999 == null)) and
	(.bit_error_rate_bound * ([.results[].checked_bytes * 8] | add) - 2.996 | fabs) < 0.01' report.json
payload_crossed

xmllint --noout junit.xml
[ "$(xmllint --xpath 'count(//testcase[not(failure)])' junit.xml)" = 39 ]
[ "$(grep -c '<svg' page.html)" = 6 ]
lacks page.html '(src|href)='
