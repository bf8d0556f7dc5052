# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# down keeps what the kernel would drop with an address or a link, and undoes a later --steer
rig siw
ip -batch - <<END
link set eth0 down
addr add fe80::77/64 dev eth0
route add 10.7.0.0/24 dev eth1
route add 10.6.0.0/24 via 10.7.0.1
neigh add 10.7.0.1 lladdr 02:00:00:00:00:07 dev eth1
END
remember_host

exits 0 fi_loopnic up --ports siw0,siw1
exits 0 fi_loopnic up --ports siw0,siw1 --steer
contains out 'iif lo to'
exits 0 fi_loopnic down
host_unchanged
ip neigh show dev eth1 | grep '10.7.0.1 .*PERMANENT'
