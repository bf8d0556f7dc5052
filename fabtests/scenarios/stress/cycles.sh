# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# 1,000 open-connect-close cycles leak no memory and no descriptor
rig
use_layer
export GLIBC_TUNABLES=glibc.malloc.tcache_count=0

PROGRAM_LIMIT=220 both localhost loopnic_connections -I 1000 -S 1024
contains out '^heap '
contains server.log '^heap '
crossed $((1000 * 1024))
