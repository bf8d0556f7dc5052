# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# open-connect-close cycles leak no memory and no descriptor
rig
use_layer
export GLIBC_TUNABLES=glibc.malloc.tcache_count=0

# Enough for the smallest block, if lost in each cycle, to pass the program's allowance.
: "${cycles:=200}"
PROGRAM_LIMIT=400 both localhost loopnic_connections -I "$cycles" -S 1024
contains out '^heap '
contains server.log '^heap '
crossed $((cycles * 1024))
