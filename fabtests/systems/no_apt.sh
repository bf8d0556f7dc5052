# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# with no apt, quickstart names what is missing in the words of dnf, and the rig takes a kernel that is given
provide_debian no_apt
in_debian_install rpm
as_debian_user 'no_apt/vm/fi_loopnic_vm --prepare
	mkdir without-apt; ln -s /usr/bin/* without-apt; rm without-apt/{apt,dpkg}*'

# An empty database of rpm, and a dnf that is never run.
as_debian_user 'ln -s /usr/bin/false without-apt/dnf; ! PATH=~/without-apt no_apt/quickstart && rm without-apt/dnf' 2>refusal
contains refusal 'sudo dnf install autoconf .*check-devel .*rdma-core-devel .*qemu-system-x86-core'

as_debian_user '! PATH=~/without-apt no_apt/vm/fi_loopnic_vm --prepare' 2>refusal
contains refusal '/ has neither'
as_debian_user 'PATH=~/without-apt no_apt/quickstart --kernel .cache/loopnic/kernel-default'
