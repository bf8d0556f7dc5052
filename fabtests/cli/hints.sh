# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# hints that the recorder redirects arrive whole, also in a libfabric whose structures have grown
source=$TOP/fabtests/cli/lib/later_libfabric.c
cc -E -o /dev/null "$source" || skip "it needs cc, with libfabric's headers"
echo 'FABRIC_1.10 { global: fi_*; };' >map
cc -shared -fPIC -Wl,--version-script=map -o libfabric.so "$source"
cc -DPROGRAM -o program "$source" "$PWD/libfabric.so"

attempt fi_loopnic run -- ./program
lacks err 'The command (failed|was killed)'
diff - out <<'END'
verbs;ofi_rxm;ofi_loopnic rdm [kept]
verbs;ofi_rxm;ofi_loopnic rdm []
END
