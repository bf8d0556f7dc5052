# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a panic or a lockdep report fails the run and shows the console, and the command runs only once
# Only a kernel with CONFIG_PROVE_LOCKING writes such a report itself.
exits 125 -- sh -c 'echo "<4>WARNING: possible circular locking dependency detected" >/dev/kmsg; echo finished'
contains out finished
contains err "kernel reported: WARNING: possible circular"

# With the words that, before the command began, would have led to a second boot.
exits 125 -- sh -c 'echo ran >>runs; echo "<3>int3: 0000" >/dev/kmsg; echo c >/proc/sysrq-trigger'
contains err '\] Kernel panic - not syncing: sysrq'
[ "$(<runs)" = ran ]
nothing_is_left
