# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash disable=SC2016
# it builds for aarch64 with no warning, and the unit tests pass under qemu-user
provide_debian arm
as_debian_root 'dpkg --add-architecture arm64; apt-get update -qq; mkdir -p /arm64/debs; cd /arm64/debs
	apt-get install -qqy --no-install-recommends gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user >/dev/null
	# Unpacked, since some cannot be installed beside those of amd64.
	apt-get install -qqy --no-install-recommends --download-only -o Dir::Cache::Archives=$PWD \
		{libfabric,libibverbs,librdmacm,libnl-genl-3,libjansson,libpcap0.8,libsmartcols}-dev:arm64 check:arm64 >/dev/null
	for deb in *_arm64.deb; do dpkg-deb -x "$deb" /arm64; done
	ln -sfn usr/lib /arm64/lib; chmod -R a+rX /arm64'

as_debian_user 'cd arm; ./autogen.sh; lib=/arm64/usr/lib/aarch64-linux-gnu
	PKG_CONFIG_SYSROOT_DIR=/arm64 PKG_CONFIG_LIBDIR=$lib/pkgconfig:/arm64/usr/share/pkgconfig ./configure --quiet --enable-werror \
		--host=aarch64-linux-gnu CC="aarch64-linux-gnu-gcc --sysroot=/arm64" LDFLAGS="-Wl,-rpath-link,$lib"
	make -s -j$(nproc) all; make -s -j$(nproc) stage fabtests/unit/unit_tests
	CK_TIMEOUT_MULTIPLIER=20 qemu-aarch64 -L /arm64 fabtests/unit/unit_tests >unit.log || { grep -v ^ok unit.log; exit 1; }
	echo "measured: $(grep -c ^ok unit.log) unit tests"'
