# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a build tree boots with no apt, and is not written to
find_debian_kernel
without_apt
# Debian's kernel, laid out as kbuild leaves one.
mkdir -p 'my linux/arch/x86/boot'
cp "$debian/boot/vmlinuz-$release" 'my linux/arch/x86/boot/bzImage'
cp "$debian/boot/config-$release" 'my linux/.config'
cp "$debian/lib/modules/$release"/modules.builtin* 'my linux'
cp -rs "$debian/lib/modules/$release"/kernel/* 'my linux'
(cd 'my linux' && find . -name '*.ko' -printf '%P\n' | sed 's/ko$/o/' >modules.order)
[ -s 'my linux/modules.order' ] || skip "this kernel's modules are compressed, and a build tree's are not"

find 'my linux' >before
exits 0 --kernel 'my linux/' -- sh -c 'uname -r; rdma link'
contains out "^$release$"
contains out 'rxe1/1 state ACTIVE'
find 'my linux' | cmp - before
[ ! -e apt-was-used ]
