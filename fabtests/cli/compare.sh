# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# compare names the slow host, carries on past a broken file, and overwrites no report
cp "$TOP/fabtests/unit/released/test-1.json" old.json
gojq '.host = "fine"' old.json >fine.json
gojq '.host = "slow" | .results[0].payload_bps /= 2' old.json >slow.json
: >dead.json

exits 0 fi_loopnic compare --baseline old.json - <fine.json
exits 0 fi_loopnic compare --baseline old.json slow.json --tolerance 50%
exits 0 fi_loopnic compare --ports rxe3,rxe2 fine.json slow.json
contains out "0 of 2 loops"
exits 1 fi_loopnic compare --baseline old.json fine.json slow.json --json=result --html page.html
contains out '^slow rxe0,rxe1 .slow.json.: write a_to_b 64 B: rate .* 50.0% short'
json '.passed == false and [.shortfalls[] | .host, .loop, .op, .size] == ["slow", "rxe0,rxe1", "write", 64]' result
[[ $(xmllint --html --xpath 'string(//table)' page.html 2>/dev/null) == *drain*slow*rxe0,rxe1*'write a_to_b 64 B'* ]]

gojq '.ports = [{name: "rxe\(range(4))"}]' fine.json >four.json
gojq 'del(.ports[3])' four.json >three.json
exits 1 fi_loopnic compare --baseline four.json three.json --json=lack --html page.html
contains out '^port: fine rxe3 is missing'
contains page.html 'rxe3 is missing'
json '[.ports[] | .file, .name, .health] == ["three.json", "rxe3", "missing"]' lack
exits 0 fi_loopnic compare --baseline four.json three.json --ports rxe0,rxe1
gojq '.results[0].timed_with_checking = true' fine.json >checked.json
exits 3 fi_loopnic compare --baseline old.json checked.json
contains out 'same --verify'

exits 2 fi_loopnic compare --baseline old.json dead.json slow.json result
contains err 'dead.json: it is empty'
contains err 'result: .* not what fi_loopnic test'
contains out '^slow rxe0,rxe1'
exits 2 fi_loopnic compare --baseline old.json dead.json fine.json
contains out '^CANNOT TELL: 0 of 2 loops'
contains out '^cannot tell  dead.json: .*it is empty'

gojq '.results = [.results[0] + { loop: "a\(range(40)),b\(range(25))" }]' fine.json >many.json
exits 0 fi_loopnic compare many.json --json
json '[.hosts[] | .host, .outcome] == ["fine", "passed"] and (.loops | length) == 1000' out

gojq '.host = "a\u009b\u202eb"' old.json >odd.json
exits 0 fi_loopnic compare --baseline old.json odd.json
contains out '^1 = a[?]+b '

exits 2 fi_loopnic compare --tolerance 1e9 fine.json slow.json
exits 2 fi_loopnic compare --html old.json fine.json slow.json
cmp old.json "$TOP/fabtests/unit/released/test-1.json"
