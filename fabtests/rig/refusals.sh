# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# bad options and unfit kernels are refused before any boot, with the cause
refused() { exits "$1" "${@:3}" -- true && contains err "$2"; }

refused 2 '--cpus takes' --cpus 0
refused 2 '--memory takes' --memory 4
refused 2 '--memory takes' --memory lots
refused 2 '--boot-timeout takes' --boot-timeout 0
refused 2 '--ring takes' --ring 100
refused 2 '--speed takes' --speed 100GB/s
refused 2 'no user no-such-user' --user no-such-user
refused 2 'two or more NICs' --wiring 0-1,2
refused 2 'from 0 to 2 once' --wiring 0-1-1
refused 2 'a path with a slash' --kernel linux
refused 2 'is no folder' --kernel ./absent
refused 2 'has neither' --kernel ./

find_debian_kernel
without_apt
mkdir -p root/{boot,"lib/modules/$release"}
ln -s "$debian/boot/vmlinuz-$release" root/boot
sed /CONFIG_DEVTMPFS=/d "$debian/boot/config-$release" >"root/boot/config-$release"
find "$debian/lib/modules/$release/" -name 'virtio*.ko*' -exec ln -st "root/lib/modules/$release" {} +
refused 125 'needs these options.*CONFIG_DEVTMPFS=y .*CONFIG_9P_FS .*CONFIG_RDMA_RXE$' --kernel ./root
! grep CONFIG_VIRTIO_NET err || fail "that one is there"
refused 125 'CONFIG_RDMA_SIW$' --kernel ./root --soft siw
[ ! -e apt-was-used ]
nothing_is_left
