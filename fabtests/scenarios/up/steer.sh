# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# with --steer, unpinned rping, ib_write_bw, ping and NVMe over Fabrics cross
rig rxe
ipv4 "$B"
remember_host
exits 0 fi_loopnic up --steer

pair rping -s -a "$A" -C 20 -S 4096 -- rping -c -a "$A" -C 20 -S 4096
crossed $((20 * 4096))

unpinned_writes() {
	QUIET=1 both "$A" ib_write_bw -R -d rxe0 -n 20 -s 65536
	crossed 1 $((20 * 65536))
}
with_perftest unpinned_writes

watch_cable
ping -qc 1 -s 1000 "$A"
CABLE_FILTER=icmp crossed 1000

modprobe -a configfs nvmet-rdma nvme-rdma
mountpoint -q /sys/kernel/config || mount -t configfs none /sys/kernel/config
target=/sys/kernel/config/nvmet
truncate -s 8M /dev/shm/disk
mkdir $target/subsystems/loop $target/subsystems/loop/namespaces/1 $target/ports/1
(
	cd $target/subsystems/loop
	echo 1 >attr_allow_any_host
	echo 1 >namespaces/1/buffered_io
	printf /dev/shm/disk >namespaces/1/device_path
	echo 1 >namespaces/1/enable
	cd $target/ports/1
	echo rdma >addr_trtype
	echo ipv4 >addr_adrfam
	echo "$A" >addr_traddr
	echo 4420 >addr_trsvcid
)
ln -s $target/subsystems/loop $target/ports/1/subsystems/
echo "transport=rdma,traddr=$A,trsvcid=4420,nqn=loop,nr_io_queues=1,queue_size=16" >/dev/nvme-fabrics
wait_until test -e /dev/nvme0n1
watch_cable
dd if=/dev/nvme0n1 of=/dev/null bs=64k count=16 iflag=direct
crossed "$MIB" 1
echo 1 >/sys/class/nvme/nvme0/delete_controller
rm $target/ports/1/subsystems/loop

exits 0 fi_loopnic down
host_unchanged
