# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the system calls that the library adds to a program that does not name it
need strace strace
rig rxe
mkdir empty

# The calls that are left out are those of libpsm, which times the CPU for as long as it takes.
calls() { FI_PROVIDER_PATH=$1 strace -qq -e 'trace=!clock_nanosleep,gettimeofday' fi_info -p verbs 2>&1 >/dev/null | cut -d'(' -f1 | sort | uniq -c | awk '{ print $2, $1 }'; }

calls "$PWD/empty" >without
calls "$FI_PROVIDER_PATH" >with
join -a 1 -e 0 -o 0,1.2,2.2 with without | awk '$2 != $3 { printf "%s %+d\n", $1, $2 - $3 }'
