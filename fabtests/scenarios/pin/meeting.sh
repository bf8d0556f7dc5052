# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a server that waits for a file gets its client, but not while it is still at work
rig rxe

# The client fails if it starts before the server has stopped computing.
expect_verdict crossed 0 --pin --timeout 40 --server 'loopnic_meet a b 4' -- sh -c '[ -e a ] && exec loopnic_meet b a'
ipv6_payload crossed 4096

# UCX keeps its transports for GPU memory, and does not complain that they are absent.
need ucx_info ucx-utils
exits 1 fi_loopnic run --pin -- sh -c 'ucx_info -c && ucx_info -p -u t'
contains out '^UCX_TLS=rc_v,.*cuda_copy,.*rocm_copy'
contains out 'rc_verbs/rxe0'
lacks out 'not available|(posix|sysv|cma|tcp)/'
