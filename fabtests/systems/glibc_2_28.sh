# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# it builds against glibc 2.28, as on RHEL 8, with no warning, and the unit tests pass on that library
prefix=$(conda_prefix glibc-2.28 libfabric=1.22.0=ha594dbc_2 rdma-core libnl jansson libpcap util-linux check \
	pkg-config gcc_linux-64 sysroot_linux-64=2.28)
sysroot=$prefix/x86_64-conda-linux-gnu/sysroot
clone source
cd source
./autogen.sh
PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig ./configure --quiet --enable-werror CC="$prefix/bin/x86_64-conda-linux-gnu-gcc" \
	CPPFLAGS="-isystem $prefix/include" LDFLAGS="-L$prefix/lib -Wl,-rpath,$prefix/lib"
make -s all
make -s stage fabtests/unit/unit_tests

loader=("$sysroot/lib64/ld-linux-x86-64.so.2" --library-path "$sysroot/lib64:$sysroot/usr/lib64:$prefix/lib")
"${loader[@]}" --list fabtests/unit/unit_tests >libraries
contains libraries "libc.so.6 => $sysroot/"
"${loader[@]}" fabtests/unit/unit_tests >unit.log || { grep -v '^ok' unit.log && fail "the unit tests"; }
echo "measured: $(grep -c '^ok' unit.log) unit tests"
