# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # fi_loopnic_vm owns the settings
# The guest's hardware, as QEMU's arguments.

# QEMU reads a comma as the end of a value unless it is doubled.
escaped() { printf %s "${1//,/,,}"; }

share() { # TAG PATH [OPTIONS]
	qemu+=(-virtfs "local,mount_tag=$1,path=$(escaped "$2"),security_model=none,multidevs=remap${3:+,$3}")
}

pipe() { qemu+=(-chardev "pipe,id=$1,path=$(escaped "$job")/pipes/$1"); }

# QEMU takes NAME.in and NAME.out for a pipe, or NAME for both directions.
make_pipes() {
	local nic names=({cables,input,monitor,streams}.{in,out})
	for nic in ${wiring//[,-]/ }; do names+=("sent$nic" "arriving$nic"); done
	rm -rf "$job/pipes"
	mkdir "$job/pipes"
	mkfifo "${names[@]/#/$job/pipes/}"
}

capture() { # NAME NIC
	[ -z "$captures" ] ||
		qemu+=(-object "filter-dump,id=dump-$1,netdev=port$2,maxlen=$capture_bytes,file=$(escaped "$captures")/$1.pcap")
}

add_nic() { # NIC HUB
	pipe "sent$1"
	pipe "arriving$1"
	qemu+=(-netdev "hubport,id=port$1,hubid=$2" -device
		"virtio-net-pci,id=nic$1,netdev=port$1,romfile=,rx_queue_size=$ring,${speed:+speed=$speed,duplex=full,}mac=$(printf 52:54:00:00:00:%02x $(($1 + 10)))")
}

# A direct cable is a hub. A frame from a NIC meets that port's filters last one first: while the relay
# has switched it on, "divert" takes the frame away; "return" brings back what is to arrive; and only
# then does the capture see it.
add_direct_link() { # NIC CABLE
	add_nic "$1" "${segments[$2]%-*}"
	[ "$1" != "${segments[$2]%-*}" ] || capture "cable$2" "$1"
	qemu+=(-object "filter-redirector,id=return$1,netdev=port$1,queue=rx,indev=arriving$1"
		-object "filter-redirector,id=divert$1,netdev=port$1,queue=rx,outdev=sent$1,status=off")
}

# The relay is the switch, so the NIC is alone on its hub. The capture is next to the NIC.
add_switch_link() { # NIC
	add_nic "$1" "$1"
	qemu+=(-object "filter-redirector,id=return$1,netdev=port$1,queue=tx,indev=arriving$1"
		-object "filter-redirector,id=divert$1,netdev=port$1,queue=rx,outdev=sent$1")
	capture "eth$1" "$1"
}

add_cables() {
	local cable nic cable_of=()
	for cable in "${!segments[@]}"; do
		for nic in ${segments[cable]//-/ }; do cable_of[nic]=$cable; done
	done
	for nic in "${!cable_of[@]}"; do
		cable=${cable_of[nic]}
		if [[ -n $router || ${segments[cable]} == *-*-* ]]; then add_switch_link "$nic"; else add_direct_link "$nic" "$cable"; fi
	done
}

describe_machine() {
	local port options
	# Some sandboxes have a /dev/kvm that opens and never runs a guest; their CPUs lack these flags.
	if [ -w /dev/kvm ] && grep -qwE 'vmx|svm' /proc/cpuinfo; then
		qemu=(-accel kvm -accel tcg)
	else
		qemu=(-accel tcg)
	fi
	# After an oops the guest might hang, so it ends there.
	options='console=ttyS0 quiet oops=panic panic=-1 net.ifnames=0'
	# norandmaps: with the same addresses each time, emulation reuses a program's translated code.
	# Emulation is also quicker without byte-wise string moves, five-level paging and page wiping.
	options+=' mitigations=off init_on_alloc=0 cryptomgr.notests norandmaps'
	# On a busy host the watchdog drops the TSC, and emulation can trip over the code that is then patched.
	options+=' tsc=nowatchdog'
	# q35: the older board's ACPI code takes half a second to route each device's interrupt.
	qemu+=(-machine q35 -cpu 'max,erms=off,fsrm=off,la57=off' -smp "$cpus" -m "$memory" -nodefaults -display none
		-no-reboot -kernel "$image" -initrd "$job/initrd" -append "$options" -serial "file:$job/console"
		-device virtio-serial-pci)
	share host / readonly=on
	share job "$job"
	share modules "$module_root/lib/modules/$release" readonly=on
	share work "$(pwd -P)"
	[ -z "$captures" ] || share captures "$captures" readonly=on
	add_cables
	for port in cables input streams; do
		pipe $port
		qemu+=(-device "virtserialport,chardev=$port,name=$port")
	done
	pipe monitor
	qemu+=(-mon monitor)
}
