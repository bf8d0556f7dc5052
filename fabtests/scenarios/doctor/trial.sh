# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# libfabric patches no code under the threads of a trial, and a trial that dies is not blamed on the link
rig rxe
quiet_doctor

watch_cable
exits 0 strace -f -o calls -e trace=mprotect,madvise fi_loopnic doctor
crossed 8192
contains calls madvise
lacks calls 'PROT_WRITE\|PROT_EXEC'

# Only the trial calls madvise, for its buffers.
AS=(strace -f -o calls -e inject=madvise:signal=KILL)
finds unreadable-rig
json '.findings | map(.id) == ["unreadable-rig"]'
