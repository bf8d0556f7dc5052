# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash disable=SC2154,SC2034 # fi_loopnic_vm owns the settings
# Finds a kernel's parts, checks that it can serve, and packs what it needs to mount its root.

# The image, its release, its configuration if known, and the folder that holds lib/modules/RELEASE.
image='' release='' config='' module_root=''

# CONFIG_OPTION:MODULE, where it can be one.
boot_needs=(PCI ACPI BLK_DEV_INITRD BINFMT_ELF BINFMT_SCRIPT PROC_FS SYSFS DEVTMPFS TMPFS SERIAL_8250_CONSOLE
	VIRTIO_PCI:virtio_pci NET_9P:9pnet NET_9P_VIRTIO:9pnet_virtio 9P_FS:9p OVERLAY_FS:overlay)
rig_needs=(UNIX98_PTYS FILE_LOCKING FUTEX SIGNALFD TIMERFD INET IPV6:ipv6 VIRTIO_CONSOLE:virtio_console
	VIRTIO_NET:virtio_net INFINIBAND:ib_core INFINIBAND_USER_ACCESS:ib_uverbs INFINIBAND_ADDR_TRANS:rdma_ucm)

# The x86 boot header has a signature at 0x202, and at 0x20e the place of the version text.
release_of_image() {
	[ "$(dd if="$image" bs=1 skip=514 count=4 status=none | tr -d '\0')" = HdrS ] || return 0
	dd if="$image" bs=1 skip=$((512 + $(od -An -tu2 -j526 -N2 "$image"))) count=128 status=none |
		tr '\0' ' ' | LC_ALL=C sed -n '1s/ .*//p'
}

# For modules that depmod has not seen. Through links, so that nothing is written beside them.
index_modules() { # FOLDER
	local index=$job/modules/lib/modules/$release list
	module_root=$job/modules
	mkdir -p "$index/kernel"
	for list in modules.{order,builtin,builtin.modinfo}; do
		if [ -e "$1/$list" ]; then cp "$1/$list" "$index"; else : >"$index/$list"; fi
	done
	# A build tree may hold stale modules as well; its list names the current ones.
	if [ -e "$1/.config" ] && [ -s "$1/modules.order" ]; then
		sed 's|^kernel/||; s/\.o$/.ko/' "$1/modules.order" | while read -r list; do
			[ ! -e "$1/$list" ] || printf '%s\0' "$1/$list"
		done
	else
		find "$1/" -xtype f -regex '.*\.ko\(\.[gx]z\|\.zst\)?' -print0
	fi | xargs -0r ln -st "$index/kernel" 2>/dev/null || true # of two with one name, the first
	depmod -C /dev/null -b "$module_root" "$release"
}

use_build_tree() {
	image=$1/arch/x86/boot/bzImage config=$1/.config
	[ -r "$image" ] || die "--kernel: cannot read $image; build it with \"make bzImage modules\"" 2
	release=$(release_of_image)
	release=${release:-unknown}
	index_modules "$1"
}

# Of several kernels, the running one, else the newest.
use_root() {
	local candidate modules=$1/lib/modules
	[ -d "$modules" ] || modules=$1/usr/lib/modules
	for candidate in "$(uname -r)" $(find "$modules/" -mindepth 1 -maxdepth 1 -printf '%f\n' 2>/dev/null | sort -Vr); do
		for image in "$1/boot/vmlinuz-$candidate" "$modules/$candidate/vmlinuz"; do
			[ ! -e "$image" ] || [ ! -d "$modules/$candidate" ] || { release=$candidate && break 2; }
		done
	done
	[ -n "$release" ] || die "--kernel: ${1:-/} has neither arch/x86/boot/bzImage, nor a boot/vmlinuz-RELEASE with its lib/modules/RELEASE" 2
	[ -r "$image" ] || die "--kernel: cannot read $image; run: sudo chmod a+r $image" 2
	for config in "$1/boot/config-$release" "$modules/$release"/{config,build/.config}; do [ ! -r "$config" ] || break; done
	module_root=${modules%/lib/modules}/
	[ -e "$modules/$release/modules.dep.bin" ] || index_modules "$modules/$release"
}

use_kernel() { # FOLDER
	if [ -e "$1/arch/x86/boot/bzImage" ] || [[ -e $1/.config && -d $1/arch ]]; then
		use_build_tree "$1"
	else
		use_root "${1%/}"
	fi
}

# Prints "insmod FILE" or "builtin NAME" for the modules and all that they depend on.
module_plan() { modprobe -C /dev/null -d "$module_root" -S "$release" --show-depends -a "$@" 2>/dev/null; }

has_module() {
	local plan step file
	plan=$(module_plan "$1") || return
	while read -r step file; do [ "$step" != insmod ] || [ -e "$file" ] || return; done <<<"$plan"
}

is_set() { grep -qsx "CONFIG_$1=y" "$config"; }

# Sets boot_modules and rig_modules to those that are to be loaded.
check_kernel() {
	local need option module missing=() device_needs=()
	boot_modules=() rig_modules=()
	[ "$soft" != rxe ] || device_needs+=(RDMA_RXE:rdma_rxe)
	[[ $soft != siw && -z $with_siw ]] || device_needs+=(RDMA_SIW:siw)
	# rxe and siw need these before 6.14, and do not list them as dependencies.
	for module in crc32_generic crc32c_generic; do ! has_module $module || rig_modules+=("$module"); done

	for need in "${boot_needs[@]}" "${rig_needs[@]}" "${device_needs[@]}"; do
		IFS=: read -r option module <<<"$need"
		if [ -z "$module" ]; then
			[ ! -r "$config" ] || is_set "$option" || missing+=("CONFIG_$option=y")
		elif ! has_module "$module"; then
			# This option is y even where its code is a module.
			is_set "$option" && { [ "$module" != rdma_ucm ] || is_set INFINIBAND_USER_ACCESS; } ||
				missing+=("CONFIG_$option")
		elif [[ " ${boot_needs[*]} " == *" $need "* ]]; then
			boot_modules+=("$module")
		elif [ "$module" != siw ] || [ "$soft" = siw ]; then
			rig_modules+=("$module")
		fi
	done
	[ ${#missing[@]} = 0 ] || die "$image cannot run the rig. It needs these options, built in or with their modules: ${missing[*]}"
	[ -n "$(release_of_image)" ] || die "$image is no bootable x86 kernel"
}

make_initrd() {
	local step file unpack order=10 folder=$job/initrd.d
	mkdir -p "$folder"/{bin,modules}
	while read -r step file; do
		[ "$step" = insmod ] || continue
		case $file in
		*.xz) unpack=xzcat ;;
		*.zst) require zstd && unpack=zstdcat ;;
		*.gz) unpack='zcat' ;;
		*) unpack='cat' ;;
		esac
		$unpack <"$file" >"$folder/modules/$order.ko" || die "cannot unpack $file"
		order=$((order + 1))
	done < <(module_plan "${boot_modules[@]}" | awk '!seen[$0]++')
	cp "$(command -v busybox)" "$folder/bin/"
	ln -s busybox "$folder/bin/sh"
	install -m 755 "$parts/init" "$folder/init"
	(cd "$folder" && find . | cpio -o -H newc --quiet) >"$job/initrd"
}
