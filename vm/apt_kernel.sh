# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # fi_loopnic_vm owns the settings
# Debian's or Ubuntu's kernel packages, unpacked into a cache and never installed.

cache=$(realpath -m "${LOOPNIC_VM_CACHE:-${XDG_CACHE_HOME:-${HOME:-}/.cache}/loopnic}")

apt_options=(-o "APT::Sandbox::User=$(id -un)")

ask_apt() { LC_ALL=C apt-cache "${apt_options[@]}" "$@" 2>/dev/null; }
is_offered() { ask_apt pkgnames "$1" | grep -Fx -- "$1" >/dev/null; }
dependencies_of() { ask_apt depends "$1" | awk -v want="$2" '$1 ~ /Depends/ && $2 ~ want {print $2}'; }

# Debian's name for the usual kernel, or Ubuntu's.
flavour() { if is_offered linux-image-generic && ! is_offered linux-image-amd64; then echo generic; else echo amd64; fi; }

# Containers often have no lists, and only root may update the system's. So it keeps lists of its own.
provide_lists() {
	! is_offered "linux-image-$(flavour)" || return 0
	apt_options+=(-o "Dir::State::Lists=$cache/lists" -o "Dir::Cache=$cache/lists/cache")
	mkdir -p "$cache"/lists/{partial,cache}
	timeout --foreground 600 apt-get "${apt_options[@]}" -qq update >/dev/null || true
}

# The package of the usual kernel, or the newest of SERIES.
find_image() { # [SERIES]
	local usual
	usual=$(dependencies_of "linux-image-$(flavour)" '^linux-image-[0-9]')
	if [[ -z $1 || $usual == "linux-image-$1."* ]]; then
		echo "$usual"
	else
		ask_apt pkgnames "linux-image-$1." | grep -E "[0-9]-$(flavour)\$" | sort -V | tail -n 1
	fi
}

unpack_packages() {
	local deb
	timeout --foreground 1200 apt-get "${apt_options[@]}" download -qq "$@" ||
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
	require xz
	if ! mkdir -p "$cache" || [ ! -w "$cache" ]; then die "cannot write to $cache; set LOOPNIC_VM_CACHE to another folder"; fi
	interruptibly fill_when_free "$@"
}

# The modules may be in packages of their own, and Ubuntu's soft devices are among its extra ones.
unpack_kernel() {
	local image release packages
	provide_lists
	image=$(find_image "$kernel_series") || true
	[ -n "$image" ] || die "apt offers no kernel ${kernel_series:-package}; run \"sudo apt-get update\", or choose another --kernel"
	release=${image#linux-image-}
	mapfile -t packages < <(dependencies_of "$image" '^linux-(base|binary|modules)-[0-9]')
	! is_offered "linux-modules-extra-$release" || packages+=("linux-modules-extra-$release")
	echo "fi_loopnic_vm: unpacking $image into $kernel (once)"
	rm -rf "$kernel"
	mkdir "$kernel"
	cd "$kernel" || exit
	unpack_packages "$image" "${packages[@]}"
	[ -e lib ] || ln -s usr/lib lib
	depmod -b . "$release"
	! grep -q '/siw\.ko' "lib/modules/$release/modules.dep" || touch has-siw
	echo "$release" >release.new
	mv release.new release
}

# prepare_apt_kernel SERIES: sets $kernel to the unpacked kernel's folder.
prepare_apt_kernel() {
	kernel_series=$1
	[[ -z $1 || $(cat "$cache/kernel-default/release" 2>/dev/null) != "$1".* ]] || kernel_series=
	kernel=$cache/kernel-${kernel_series:-default}
	fill_cache "$kernel/release" unpack_kernel
	[[ $soft != siw && -z $with_siw ]] || fill_cache "$kernel/has-siw" build_siw
}

# Debian's kernels leave Soft-iWARP out; it builds from Debian's source of the same series.
build_siw() {
	local release source headers packages
	provide_lists
	release=$(<"$kernel/release")
	source=linux-source-$(cut -d. -f1,2 <<<"$release")
	is_offered "$source" || die "apt offers no $source to build siw from; choose another --kernel, or do without siw"
	echo "fi_loopnic_vm: building siw from $source (once)"
	rm -rf "$kernel/siw-build"
	mkdir "$kernel/siw-build"
	cd "$kernel/siw-build" || exit
	mapfile -t packages < <(dependencies_of "linux-headers-$release" '^linux-(base|headers|kbuild)-[0-9]')
	unpack_packages "$source" "linux-headers-$release" "${packages[@]}"
	tar -xf "usr/src/$source.tar.xz" --strip-components=4 "$source/drivers/infiniband/sw/siw"
	headers=$PWD/usr/src/linux-headers-$release
	# Its Makefile names the folders that the packages would have been installed to.
	sed -i "s| /usr/src/| $PWD/usr/src/|; s|=/usr/src/|=$PWD/usr/src/|" "$headers/Makefile"
	env -i PATH="$PATH" make -s -j"$(nproc)" -C "$headers" M="$PWD/siw" CONFIG_RDMA_SIW=m \
		CONFIG_DEBUG_INFO_BTF_MODULES= modules || die "siw did not build; it needs gcc, make and libelf"
	install -Dm 644 siw/siw.ko "$kernel/lib/modules/$release/extra/siw.ko"
	depmod -b "$kernel" "$release"
	rm -rf "$kernel/siw-build"
	touch "$kernel/has-siw"
}
