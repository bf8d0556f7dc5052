# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # fi_loopnic_vm owns the settings
# Debian's kernel packages, unpacked into a cache and never installed.

cache=$(realpath -m "${LOOPNIC_VM_CACHE:-${XDG_CACHE_HOME:-${HOME:-}/.cache}/loopnic}")

dependency_of() {
	apt-cache depends "$1" 2>/dev/null | awk -v want="$2" '/Depends/ && $2 ~ want && !found++ {print $2}'
}

unpack_packages() {
	local deb
	timeout --foreground 1200 apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$@" ||
		die "cannot download $*; run \"sudo apt-get update\", and remove $kernel if it is out of date"
	for deb in ./*.deb; do
		dpkg-deb -x "$deb" .
		rm "$deb"
	done
}

fill_when_free() {
	flock -w 1800 9 || die "another fi_loopnic_vm holds $cache/lock"
	[ -e "$1" ] || "$2"
} 9>"$cache/lock" >&2

# fill_cache FILE FUNCTION: FUNCTION makes FILE last, so an interrupted run is begun again.
fill_cache() {
	[ ! -e "$1" ] || return 0
	command -v apt-get >/dev/null || die "there is no apt to fetch a kernel with; give one with --kernel PATH"
	require xz:xz-utils
	if ! mkdir -p "$cache" || [ ! -w "$cache" ]; then die "cannot write to $cache; set LOOPNIC_VM_CACHE to another folder"; fi
	interruptibly fill_when_free "$@"
}

unpack_kernel() {
	local image release
	image=$(dependency_of "linux-image-${kernel_series:+$kernel_series-}amd64" ^linux-image) || true
	[ -n "$image" ] || die "apt offers no kernel ${kernel_series:-package}; run \"sudo apt-get update\", or choose another --kernel"
	release=${image#linux-image-}
	echo "fi_loopnic_vm: unpacking $image into $kernel (once)"
	rm -rf "$kernel"
	mkdir "$kernel"
	cd "$kernel" || exit
	unpack_packages "$image"
	[ -e lib ] || ln -s usr/lib lib
	depmod -b . "$release"
	echo "$release" >release.new
	mv release.new release
}

# prepare_debian_kernel SERIES: sets $kernel to the unpacked kernel's folder.
prepare_debian_kernel() {
	kernel_series=$1
	# The release's own series has no package of its own name.
	if [ -n "$1" ] && [ ! -e "$cache/kernel-$1/release" ]; then
		[[ $(cat "$cache/kernel-default/release" 2>/dev/null ||
			dependency_of linux-image-amd64 ^linux-image) =~ (^|-)"$1". ]] && kernel_series=
	fi
	kernel=$cache/kernel-${kernel_series:-default}
	fill_cache "$kernel/release" unpack_kernel
	[[ $soft != siw && -z $with_siw ]] || fill_cache "$kernel/has-siw" build_siw
}

# Debian's kernels leave Soft-iWARP out; it builds from Debian's source of the same series.
build_siw() {
	local release source headers
	release=$(<"$kernel/release")
	source=linux-source-$(cut -d. -f1,2 <<<"$release")
	echo "fi_loopnic_vm: building siw from $source (once)"
	rm -rf "$kernel/siw-build"
	mkdir "$kernel/siw-build"
	cd "$kernel/siw-build" || exit
	unpack_packages "$source" "linux-headers-$release" "linux-headers-${release%amd64}common" \
		"$(dependency_of "linux-headers-$release" ^linux-kbuild)"
	tar -xf "usr/src/$source.tar.xz" --strip-components=4 "$source/drivers/infiniband/sw/siw"
	headers=$PWD/usr/src/linux-headers-$release
	echo "include ${headers%amd64}common/Makefile" >"$headers/Makefile"
	env -i PATH="$PATH" make -s -j"$(nproc)" -C "$headers" M="$PWD/siw" CONFIG_RDMA_SIW=m \
		CONFIG_DEBUG_INFO_BTF_MODULES= modules || die "siw did not build; it needs gcc, make and libelf1"
	install -Dm 644 siw/siw.ko "$kernel/lib/modules/$release/extra/siw.ko"
	depmod -b "$kernel" "$release"
	rm -rf "$kernel/siw-build"
	touch "$kernel/has-siw"
}
