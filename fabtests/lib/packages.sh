# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Packages go by Debian's names. These have others on Fedora and RHEL.
declare -A rpm_names=([busybox-static]=busybox [check]=check-devel [groff-base]=groff [ibverbs-providers]=libibverbs
	[ibverbs-utils]=libibverbs-utils [iproute2]=iproute [iputils-ping]=iputils [libc6-dev]=glibc-devel
	[libclang-rt-dev]=compiler-rt [libelf1]=elfutils-libelf [libfabric-bin]=libfabric [libfabric-dev]=libfabric-devel
	[libibverbs-dev]=rdma-core-devel [libjansson-dev]=jansson-devel [libnl-genl-3-dev]=libnl3-devel
	[libopenmpi-dev]=openmpi-devel [libpcap-dev]=libpcap-devel [librdmacm-dev]=rdma-core-devel
	[libsmartcols-dev]=libsmartcols-devel [libxml2-utils]=libxml2 [openmpi-bin]=openmpi [pkg-config]=pkgconf-pkg-config
	[procps]=procps-ng [qemu-system-x86]=qemu-system-x86-core [rdmacm-utils]=librdmacm-utils [ucx-utils]=ucx
	[xz-utils]=xz [clang-format]=clang-tools-extra [clang-tidy]=clang-tools-extra [shellcheck]=ShellCheck)

# A package also counts if another provides it, as libelf1t64 does libelf1.
install_with_apt() {
	local package present missing=() sudo=()
	present=$(dpkg-query -Wf '${db:Status-Status} ${Package} ${Provides}\n' | grep '^installed ' | tr ',\n' '  ')
	for package; do [[ $present == *" $package "* ]] || missing+=("$package"); done
	[ ${#missing[@]} -gt 0 ] || return 0

	[ "$(id -u)" = 0 ] || sudo=(sudo)
	command -v "${sudo[@]:-true}" >/dev/null ||
		{ echo "Packages are missing. As root, run: apt-get install ${missing[*]}" >&2 && exit 1; }
	echo "== Updating apt's lists, and installing: ${missing[*]}"
	"${sudo[@]}" apt-get update -qq || echo "Some lists could not be updated; trying with those that are here." >&2
	"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends "${missing[@]}" >/dev/null
}

# It only names them, since some are in repositories that the user has to enable.
ask_for_dnf() {
	local package missing=()
	for package; do
		package=${rpm_names[$package]:-$package}
		[[ " ${missing[*]} " == *" $package "* ]] || rpm -q --whatprovides "$package" &>/dev/null || missing+=("$package")
	done
	[ ${#missing[@]} = 0 ] || { echo "Packages are missing. Run: sudo dnf install ${missing[*]}" >&2 && exit 1; }
}

# install_missing PACKAGE...: elsewhere, configure and the rig name what they lack.
install_missing() {
	if command -v apt-get >/dev/null; then
		install_with_apt "$@"
	elif command -v dnf >/dev/null; then
		ask_for_dnf "$@"
	fi
}
