# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a kernel by path, with no apt, runs an ordinary user's filter: binary data and a slow reader lose nothing
find_debian_kernel
without_apt
chmod 777 .
head -c 3M /dev/urandom >data

status=0
"$VM" --timeout 200 --kernel "$debian" --user nobody --cpus 1 --memory 1GiB --stdin -- sh -c '
	echo "$(id -un) $(nproc) $(ls /sys/class/infiniband | xargs) $(grep MemTotal /proc/meminfo | tr -s " ")" >/dev/stderr
	head -c 2M; touch nearly-done; cat; exit 7' <data 2>err | {
	# The last part is still in the guest, in QEMU and in pipes when the command ends.
	head -c 2M
	wait_until 60 test -e nearly-done
	sleep 2
	cat
} >copy || status=$?
contains err '^nobody 1 rxe0 rxe1 MemTotal: (9[0-9]{5}|10[0-9]{5}) kB$'
[ $status = 7 ] || fail "status $status"
cmp data copy
[ ! -e apt-was-used ]
[ ! -e no-cache ]
nothing_is_left
