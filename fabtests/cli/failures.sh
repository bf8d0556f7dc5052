# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# run and judge say under the verdict that the command failed, or which signal killed it
ulimit -c 0

# shellcheck disable=SC2016 # the command's shell expands it
exits 139 fi_loopnic run --ledger ledger -- sh -c 'kill -SEGV $$'
contains err '^verdict: '
contains err '^  The command was killed by SIGSEGV\.$'
exits 139 fi_loopnic judge ledger
contains out '^  The command was killed by SIGSEGV\.$'
exits 139 fi_loopnic judge --json ledger
json '.failures == [{process: "command", status: 139, signal: "SIGSEGV"}]'

# The same status, from a program that exits by itself.
exits 139 fi_loopnic run -- sh -c 'exit 139'
contains err '^  The command failed with status 139\.$'

gojq -c 'del(.report.failures)' ledger >older
exits 139 fi_loopnic judge older
contains out '^  The command failed with status 139\.$'

attempt fi_loopnic run -- true
contains err '^verdict: '
lacks err 'The command (failed|was killed)'
