# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Debian 13 refuses a kernel series that it lacks, and boots the newest of backports with rxe and siw
provide_debian kernels
as_debian_root 'apt-get update -qq'

if as_debian_user 'kernels/vm/fi_loopnic_vm --kernel 6.1 --prepare' 2>refusal; then fail "it took another kernel for 6.1"; fi
contains refusal 'apt offers no kernel 6.1;'

series=$(as_debian_root 'apt-cache pkgnames linux-source-' | sort -V | tail -n 1)
series=${series#linux-source-}
((${series%.*} >= 7)) || fail "backports has no kernel from 7 on"
as_debian_user "cd kernels; ./quickstart prepare --kernel $series
	for soft in rxe siw; do
		fabtests/scenarios/run --stage build/fabtests/stage --kernel $series --soft \$soft address/bare advice/link
	done
	vm/fi_loopnic_vm --kernel $series -- uname -r" | tee boot.log
contains boot.log "^$series\."
echo "measured: Linux $(tail -n 1 boot.log)"
