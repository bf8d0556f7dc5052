# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a missing rxe module is named with the package of the distribution, and the fix goes on to cross
SOFT=rxe
quiet_doctor
module=$(dirname "$(modinfo -n rdma_rxe)")
rmmod rdma_rxe siw
mount -t tmpfs none "$module"
trap 'umount "$module"; umount /etc/os-release' EXIT
touch os-release
mount --bind os-release /etc/os-release

names() { # OS_RELEASE COMMAND
	printf '%b\n' "$1" >os-release
	finds module-missing
	[ "$fix" = "sudo $2 && sudo fi_loopnic up --soft rxe" ] || fail "the fix is: $fix"
}
names 'ID="rocky"\nID_LIKE="rhel centos fedora"' "dnf install kernel-modules-extra-$(uname -r)"
names 'ID=ubuntu\nID_LIKE=debian' "apt-get install --reinstall linux-modules-extra-$(uname -r)"
up_finds module-missing --soft rxe --ports eth0,eth1
lacks out dmesg

# The guest has no network, so uncovering the module stands in for the package manager.
sudo() { if [ "$1" = apt-get ]; then umount "$module"; else "$@"; fi; }
trap 'umount /etc/os-release' EXIT
apply_fix
now_crosses
