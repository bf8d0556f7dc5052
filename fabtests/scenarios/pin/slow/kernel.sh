# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# NVMe over Fabrics on a steered host is crossed with --kernel, and without it the report points there
# Time limit: 600 s
need nvme nvme-cli
modprobe -a configfs nvmet-rdma nvme-rdma
mountpoint -q /sys/kernel/config || mount -t configfs none /sys/kernel/config
subsystem=/sys/kernel/config/nvmet/subsystems/loop port=/sys/kernel/config/nvmet/ports/1
read_disk=(dd if=/dev/nvme0n1 of=/dev/null bs=1M count=3 iflag=direct)

modprobe brd rd_nr=1 rd_size=8192
mkdir -p "$subsystem/namespaces/1" "$port"
echo 1 >"$subsystem/attr_allow_any_host"
echo -n /dev/ram0 >"$subsystem/namespaces/1/device_path"
echo 1 >"$subsystem/namespaces/1/enable"
echo rdma >"$port/addr_trtype"
echo ipv4 >"$port/addr_adrfam"
echo "$A" >"$port/addr_traddr"
echo 4420 >"$port/addr_trsvcid"

disconnect() {
	nvme disconnect -n loop
	rm -f "$port/subsystems/loop"
}
trap disconnect EXIT

connect() {
	ln -s "$subsystem" "$port/subsystems/"
	nvme connect -t rdma -a "$A" -s 4420 -n loop -i 1 -Q 16 -q nqn.2014-08.org.nvmexpress:rig
	wait_until test -b /dev/nvme0n1
}

ipv4 "$B"
rig rxe
connect
REPORT='.reason | test("the kernel on rxe0")' expect_verdict looped 1 --kernel -- "${read_disk[@]}"
cable_idle
disconnect

for kind in rxe siw; do
	[ $kind = rxe ] || rig siw
	fi_loopnic up --steer --ports eth0,eth1
	connect
	REPORT='.next_step | test("run --kernel ")' expect_verdict unproven 3 -- "${read_disk[@]}"
	REPORT='.record == "sampled" and .connection_count == 2' expect_verdict crossed 0 --kernel -- "${read_disk[@]}"
	crossed $((3 * MIB)) 1
	disconnect
	fi_loopnic down
	rdma -b - <<<"link delete ${kind}0"$'\n'"link delete ${kind}1"
done
