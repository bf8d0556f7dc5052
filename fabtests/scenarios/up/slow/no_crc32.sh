# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a device that the kernel refuses is reported in the kernel's words
kernel_before 6.14 || skip "rxe no longer asks for crc32 by name"
rmmod crc32_generic || skip "this kernel has crc32 built in"
helper=$(</proc/sys/kernel/modprobe)
trap 'echo "$helper" >/proc/sys/kernel/modprobe; umount /sbin/modprobe; modprobe crc32_generic' EXIT
echo /bin/false >/proc/sys/kernel/modprobe
mount --bind /bin/false /sbin/modprobe
up_finds change-failed --soft rxe --ports eth0,eth1
contains out 'The kernel said: .*crc32'
