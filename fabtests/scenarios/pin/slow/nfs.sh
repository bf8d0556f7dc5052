# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# an NFS mount that begins and ends within the command is crossed with --kernel
# Time limit: 300 s
need rpc.nfsd nfs-kernel-server
modprobe -a nfsd rpcrdma nfsv4
mkdir -p /var/lib/nfs /tmp/export /tmp/mounted
stop_server() {
	rpc.nfsd 0
	umount --lazy /tmp/export /proc/fs/nfsd /var/lib/nfs
}
mount -t tmpfs none /var/lib/nfs
mount -t tmpfs none /tmp/export
mount -t nfsd none /proc/fs/nfsd
trap stop_server EXIT
mkdir /var/lib/nfs/v4recovery
touch /var/lib/nfs/{etab,rmtab}
head -c $((2 * MIB)) /dev/zero >/tmp/export/file
exportfs -i -o ro,fsid=0,insecure,no_subtree_check '*:/tmp/export'
rpc.mountd -F -N 3 &

ipv4 "$B"
# On siw, polling races with the server as it makes its QP.
for kind in rxe siw siw siw siw siw siw; do
	rig $kind
	fi_loopnic up --steer --ports eth0,eth1
	rpc.nfsd -N 3 --grace-time 10 --rdma=20049 2
	echo Y >/proc/fs/nfsd/v4_end_grace
	expect_verdict crossed 0 --kernel -- sh -c "mount -t nfs4 -o ro,proto=rdma,port=20049 $A:/ /tmp/mounted &&
		dd if=/tmp/mounted/file of=/dev/null bs=1M && umount /tmp/mounted"
	crossed $((2 * MIB)) 1
	rpc.nfsd 0
	fi_loopnic down
	rdma -b - <<<"link delete ${kind}0"$'\n'"link delete ${kind}1"
done
