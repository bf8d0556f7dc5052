# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# wrong usage ends with status 2, and with a message that names the option and what it takes

# misused MESSAGE ARGUMENT...
misused() {
	exits 2 fi_loopnic "${@:2}"
	contains err "^fi_loopnic: $1"
}

misused 'no such command: lsit' lsit
misused 'no such option: --prove' --prove
misused 'unexpected argument "now"' list now
contains err '^Try "fi_loopnic list --help"'
misused '--size needs a value' test --size
misused 'no such option: --json=file' list --json=file

# An option may be shortened while it stays unambiguous, and may follow files but not a command.
misused '--threads takes a whole number from 1 to 256, not "0"' test --thr 0
misused 'no such option: --min' test --min 90
misused '--tolerance takes a percentage from 0 to 100, .* not "101"' compare report.json --tolerance 101
misused 'give one ledger' judge one --json two

misused '--ports takes two ports as A,B, .* not "rxe0"' list --ports rxe0
FI_OFI_LOOPNIC_PORTS=rxe0 misused 'FI_OFI_LOOPNIC_PORTS takes two ports' list
misused '--size takes .* not "4q"' test --size 4q
misused '--op takes .* not "write,raed"' test --op write,raed
misused '--duration takes a time .* not "soon"' test --duration soon
misused '--max-latency takes a time with its unit' test --max-latency 5
misused '--min-efficiency takes a percentage up to 100' test --min-efficiency 101
misused '--queues takes a whole number from 1 to 1024, not "1025"' test --queues 1025
misused '--threads 3 needs as many queues, and --queues is 2' test --queues 2 --threads 3
misused '--tclass takes a whole number from 0 to 255, not "256"' test --tclass 256
misused '--sl takes a whole number from 0 to 15, not "-1"' test --sl -1
for rate in 0 1 nan 1e-12x; do misused "--max-ber takes .* not \"$rate\"" test --max-ber $rate; done
misused '--max-ber .* needs --verify all' test --max-ber 1e-9 --verify sample
misused '--quiet and --json both take standard output' test --quiet --json
misused '--timeout takes a time' test --quiet --timeout soon
misused '--label takes a key, = and a value, .* not "A17"' test --label A17
misused '--label: the key "cable" is given twice' test --label cable=1 --label cable=2
misused '--label: all labels together may have 300 bytes' test --label "cable=$(printf %0400d 1)"
misused '--soft takes rxe or siw, not "mlx5"' up --dry-run --soft mlx5
misused '--baseline is given twice' compare --baseline a --baseline b c
misused '--pin works by a preloaded library' run --pin --no-record -- true
misused '--server: a quote is not closed' run --server "rping 'a" -- true
misused 'cannot read the snapshot /dev/null: .*not JSON' doctor --from /dev/null

misused '--ledger: cannot write /no/folder' run --ledger /no/folder -- touch ran
[ ! -e ran ]
echo old >report.json
misused '--html: cannot write' test --json=report.json --junit junit.xml --html /no/folder/page.html
misused '--json and --html name the same file' test --json=report.json --junit junit.xml --html ./report.json
[[ $(<report.json) == old && ! -e junit.xml ]]
