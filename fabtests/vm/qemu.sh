# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash disable=SC2154,SC2034 # fi_loopnic_vm owns the settings, and reads qemu_status
# The guest's hardware, and its life from boot to power-off.

qemu_pid='' switch_pid='' qemu_status=0

# QEMU reads a comma as the end of a value unless it is doubled.
escaped() { printf %s "${1//,/,,}"; }

share() { # TAG PATH [OPTIONS]
	qemu+=(-virtfs "local,mount_tag=$1,path=$(escaped "$2"),security_model=none,multidevs=remap${3:+,$3}")
}

stream() { # NAME CHARDEV
	qemu+=(-chardev "$2,id=$1" -device "virtserialport,chardev=$1,name=$1")
}

add_cables() {
	local cable nic cable_of=()
	for cable in "${!pairs[@]}"; do
		cable_of[${pairs[cable]%-*}]=$cable
		cable_of[${pairs[cable]#*-}]=$cable
	done
	for nic in "${!cable_of[@]}"; do
		qemu+=(-netdev "hubport,id=port$nic,hubid=${cable_of[nic]}" -device
			"virtio-net-pci,id=nic$nic,netdev=port$nic,romfile=,rx_queue_size=1024,mac=$(printf 52:54:00:00:00:%02x $((nic + 10)))")
	done
	[ -n "$captures" ] || return 0
	share captures "$captures" readonly=on
	for cable in "${!pairs[@]}"; do
		qemu+=(-object "filter-dump,id=dump$cable,netdev=port${pairs[cable]%-*},maxlen=96,file=$(escaped "$captures")/cable$cable.pcap")
	done
}

# The guest may plug and unplug cables, and gets no other use of QEMU's monitor.
switch_cables() {
	local state cable nic
	while read -r state cable; do
		[[ $state =~ ^(on|off)$ && $cable =~ ^[0-7]$ && -n ${pairs[cable]:-} ]] || continue
		for nic in ${pairs[cable]/-/ }; do echo "set_link nic$nic $state"; done
	done
}

describe_machine() {
	# Some sandboxes have a /dev/kvm that opens and never runs a guest; their CPUs lack these flags.
	if [ -w /dev/kvm ] && grep -qwE 'vmx|svm' /proc/cpuinfo; then
		qemu=(-accel kvm -accel tcg)
	else
		qemu=(-accel tcg)
	fi
	# norandmaps: with the same addresses each time, emulation reuses a program's translated code.
	# Emulation is also quicker without byte-wise string moves, five-level paging and page wiping.
	# q35: the older board's ACPI code takes half a second to route each device's interrupt.
	qemu+=(-machine q35 -cpu 'max,erms=off,fsrm=off,la57=off' -smp 2 -m 3072 -nodefaults -display none -no-reboot
		-kernel "$kernel/boot/vmlinuz-$(<"$kernel/release")" -initrd "$job/initrd"
		-append 'console=ttyS0 quiet panic=-1 mitigations=off init_on_alloc=0 cryptomgr.notests norandmaps net.ifnames=0'
		-serial "file:$job/console" -device virtio-serial-pci)
	share host / readonly=on
	share job "$job"
	share work "$(pwd -P)"
	add_cables
	mkfifo "$job"/{cables.in,cables.out,monitor.in}
	: >"$job/monitor.out"
	stream cables "pipe,path=$(escaped "$job")/cables"
	qemu+=(-chardev "pipe,id=monitor,path=$(escaped "$job")/monitor" -mon monitor)
	switch_cables <>"$job/cables.out" 1<>"$job/monitor.in" 2>/dev/null &
	switch_pid=$!
}

boot_shell() {
	describe_machine
	echo "fi_loopnic_vm: booting; leave the shell to end the guest" >&2
	timeout --foreground "${limit:-0}" qemu-system-x86_64 "${qemu[@]}" \
		-chardev stdio,id=terminal,signal=off -serial chardev:terminal 2>"$job/qemu.log" || qemu_status=$?
}

boot_command() {
	local readers=()
	describe_machine
	mkfifo "$job"/{stdout,stderr}
	stream stdout "file,path=$(escaped "$job")/stdout"
	stream stderr "file,path=$(escaped "$job")/stderr"
	cat "$job/stdout" &
	readers+=($!)
	cat "$job/stderr" >&2 &
	readers+=($!)
	# Held open for QEMU's whole life, so the readers end with it even if it fails to start.
	timeout --foreground -k 5 "${limit:-3600}" qemu-system-x86_64 "${qemu[@]}" \
		</dev/null &>"$job/qemu.log" 7>"$job/stdout" 8>"$job/stderr" &
	qemu_pid=$!
	wait "$qemu_pid" || qemu_status=$?
	qemu_pid=
	wait "${readers[@]}" || true
}

stop_guest() {
	local pid
	for pid in $qemu_pid $switch_pid; do
		kill "$pid" 2>/dev/null || true
		wait "$pid" 2>/dev/null || true
	done
}
