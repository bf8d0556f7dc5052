# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the manual's install from conda-forge needs no root, and works after its prefix is moved
mkdir -p home/bin
cp "$conda" home/bin/micromamba
clone home/loopnic
chown -R 65534:65534 home
readme_block 'With no root' >commands
"${NOBODY[@]}" env -C home/loopnic HOME="$PWD/home" PATH="$PWD/home/bin:/usr/bin:/bin" bash -e "$PWD/commands"

rm -rf home/loopnic
mv home/loopnic-env moved
ldd moved/bin/fi_loopnic >libraries
contains libraries "libfabric.so.1 => $PWD/moved/"
prefix=$PWD/moved eval "$(readme_block 'After moving that prefix')"
fi_info -e >parameters
contains parameters FI_OFI_LOOPNIC_PORTS
unset FI_PROVIDER_PATH
crosses_from "$PWD/moved" --user nobody
