# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# test --quiet prints one line in all, and --timeout answers even if the test is stuck
missing=(fi_loopnic test --ports 'gone0,gone1')

exits 1 "${missing[@]}" --quiet --prometheus health.prom
contains out '^FAIL: .*gone0'
[ "$(cat out err | wc -l)" = 1 ] || fail "that is not one line"
contains health.prom '^loopnic_test_outcome.outcome="failed". 1$'

# The first message blocks, on a pipe that is full.
mkfifo full
exec 3<>full
dd if=/dev/zero of=full oflag=nonblock 2>/dev/null || true
exits 3 sh -c '"$@" 2>&3' - "${missing[@]}" --timeout 1s --json=report.json
contains out '^CANNOT TELL$'
contains report.json 'It ran out of time'
