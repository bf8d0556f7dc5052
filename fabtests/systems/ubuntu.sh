# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the rig takes a kernel from packages that are laid out as Ubuntu's, with zstd modules
# The kernel in them is this system's own, so this is no run on Ubuntu.
install_missing dpkg-dev zstd
"$TOP/vm/fi_loopnic_vm" --prepare --with-siw
debian=$LOOPNIC_VM_CACHE/kernel-default
release=$(<"$debian/release")
modules=lib/modules/$release

package() { # NAME [DEPENDS]
	mkdir -p "$1/DEBIAN" repository
	printf '%s\n' "Package: $1" 'Version: 1' 'Architecture: amd64' 'Maintainer: none' 'Description: a stand-in' \
		${2:+"Depends: $2"} >"$1/DEBIAN/control"
	dpkg-deb -Znone --build "$1" repository >/dev/null
}

mkdir -p "linux-image-$release/boot" "linux-modules-$release"/{boot,lib/modules} "linux-modules-extra-$release/$modules/kernel"
cp "$debian/boot/vmlinuz-$release" "linux-image-$release/boot"
cp "$debian/boot/config-$release" "linux-modules-$release/boot"
cp -r "$debian/$modules" "linux-modules-$release/lib/modules"
find "linux-modules-$release" -name '*.ko.xz' -exec unxz {} +
find "linux-modules-$release" -name '*.ko' -exec zstd -q -1 --rm {} +
mv "linux-modules-$release/$modules"/{extra,kernel/drivers/infiniband/sw} "linux-modules-extra-$release/$modules/kernel"
package linux-image-generic "linux-image-$release, linux-modules-extra-$release, linux-firmware"
package "linux-image-$release" "kmod, linux-base, linux-modules-$release"
package "linux-modules-$release"
package "linux-modules-extra-$release" "linux-image-$release"
(cd repository && dpkg-scanpackages . >Packages)

mkdir -p lists/partial empty
echo "deb [trusted=yes] copy:$PWD/repository ./" >sources.list
touch status
printf '%s "%s";\n' Dir::Etc::SourceList "$PWD/sources.list" Dir::Etc::SourceParts "$PWD/empty" Dir::State::Lists "$PWD/lists" \
	Dir::State::Status "$PWD/status" Dir::Cache "$PWD/empty" >apt.conf

clone source
APT_CONFIG=$PWD/apt.conf LOOPNIC_VM_CACHE=$PWD/cache source/quickstart
[[ -e cache/kernel-default/has-siw && -n $(find cache/kernel-default/ -name rdma_rxe.ko.zst) ]]
