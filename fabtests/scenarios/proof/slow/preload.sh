# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the recorder is found from any prefix, keeps the user's preloads, and suits odd programs
need loopnic_asan "the compiler's AddressSanitizer"
rig
prepared_ipv4
message=cm,$ACROSS,64
REPORT='.record == "complete"'

for program in loopnic_asan "loopnic_loader plugin $PREFIX/lib/libworkload.so" "${NOBODY[*]} loopnic_workload"; do
	read -ra program <<<"$program"
	expect_verdict crossed 0 -- "${program[@]}" "$message"
	sent_across 64
done
REPORT='' expect_verdict idle 1 -- loopnic_old_verbs

# shellcheck disable=SC2016 # the command's shell expands it
show=(sh -c 'echo "$LD_PRELOAD"')
exits 1 env LD_PRELOAD=libm.so.6 fi_loopnic run -- "${show[@]}"
contains out "^libm.so.6:$PREFIX/lib/loopnic/libloopnic-preload.so$"
exits 1 fi_loopnic run --no-record -- "${show[@]}"
lacks out .

# The provider that FI_PROVIDER_PATH leads to is now another copy.
moved="$PWD/a b:c"
mkdir -p "$moved/bin" own/bin
cp -r "$PREFIX/lib" "$moved" && cp "$PREFIX/bin/fi_loopnic" "$moved/bin"
cp -r "$moved"/{lib,bin} own
watch_cable
exits 0 "${NOBODY[@]}" "$moved/bin/fi_loopnic" run -- loopnic_workload "$message"
contains err 'record is complete'
sent_across 64
exits 1 own/bin/fi_loopnic run -- printenv FI_PROVIDER_PATH
contains out "^@$PWD/own/lib/libfabric:$PREFIX/lib/libfabric$"
