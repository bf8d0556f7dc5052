# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# The words that these tests are written in. Any command that fails ends the test.
set -eEu -o pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR

fail() { echo "FAILED: $*" >&2 && exit 1; }
skip() { echo "$*" && exit 77; }
contains() { grep -aqE -- "$2" "$1" || { tail -n 40 "$1" && fail "$1 lacks: $2"; }; }

# exits STATUS ARGUMENT...: of fi_loopnic_vm. Its output goes to the files out and err.
exits() {
	local status=0
	"$VM" --timeout 200 "${@:2}" >out 2>err || status=$?
	[ $status = "$1" ] || { tail -n 50 out err && fail "status $status, not $1: ${*:2}"; }
}

# wait_until SECONDS COMMAND...
wait_until() {
	local deadline=$((SECONDS + $1))
	until "${@:2}"; do
		((SECONDS < deadline)) || fail "gave up waiting for: ${*:2}"
		sleep 0.1
	done
}

# Every process of a rig has its folder, which is under TMPDIR, among its arguments.
nothing_is_left() { [ -z "$(ls -A "$TMPDIR")" ] && ! pgrep -af "$TMPDIR/loopnic-vm"; }

# Sets debian to a root that holds the default kernel, and release to its name.
# shellcheck disable=SC2034 # the cases read them
find_debian_kernel() {
	"$VM" --prepare
	debian=$(realpath "${LOOPNIC_VM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/loopnic}/kernel-default")
	release=$(<"$debian/release")
}

# From here on, apt fails and leaves a file, and the cache is empty.
without_apt() {
	local program
	mkdir no-apt
	for program in apt apt-get apt-cache dpkg-deb; do
		printf '#!/bin/sh\ntouch "%s/apt-was-used"; exit 1\n' "$PWD" >"no-apt/$program"
	done
	chmod +x no-apt/*
	export PATH=$PWD/no-apt:$PATH LOOPNIC_VM_CACHE=$PWD/no-cache
}
