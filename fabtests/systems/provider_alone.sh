# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# --disable-tool builds and installs the provider with no library of the tool, and it crosses
clone source
mkdir modules
for module in libfabric libibverbs libnl-3.0; do
	printf '%s\n' "Name: $module" "Description: $module" "Version: $(pkg-config --modversion $module)" \
		"libdir=$(pkg-config --variable=libdir $module)" "Cflags: $(pkg-config --cflags $module)" \
		"Libs: $(pkg-config --libs $module)" >modules/$module.pc
done
export PKG_CONFIG_LIBDIR=$PWD/modules
source/autogen.sh

if (cd source && ./configure --quiet) 2>refusal; then fail "it did without the tool's libraries"; fi
contains refusal '--disable-tests does without libcheck'
(cd source && ./configure --quiet --enable-werror --disable-tool --prefix="$OLDPWD/prefix" && make -s install)
[[ -e prefix/lib/libfabric/libloopnic-fi.so && ! -e prefix/bin ]]

readme_block 'The provider' >commands
FI_PROVIDER_PATH=$PWD/prefix/lib/libfabric source/vm/fi_loopnic_vm --captures . --capture-bytes 1500 -- bash -e commands
(($(stat -c %s cable0.pcap) > 2 * 1000 * 4096)) || fail "the cable was idle"
