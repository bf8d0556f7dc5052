# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the hooks of FI_HOOK lie above the layer and below it, and traffic crosses under them
[[ $(fi_info -l) == *ofi_hook_debug* ]] || skip "this libfabric has no debug hook"
rig
use_layer

# The debug hook takes no thread-safe endpoint, so the program gets no further than its queue.
FI_HOOK='noop;debug' FI_LOG_LEVEL=trace attempt loopnic_listener localhost
[ "$(grep -c 'cq opened' err)" = 2 ] || fail "the one completion queue should be traced at both levels"

for type in msg rdm; do
	FI_HOOK='noop;noop' both localhost loopnic_rma_bw -e $type -I 4
	crossed $((4 * 65536))
done
