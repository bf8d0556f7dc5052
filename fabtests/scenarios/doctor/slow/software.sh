# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# missing devices, drivers, modules, permissions and provider are found and cured
quiet_doctor
finds no-rdma-device
contains out 'attached to no netdev'
apply_fix
chmod 666 /dev/infiniband/*
healthy

rmmod rdma_ucm
cured module-missing

chmod 600 /dev/infiniband/uverbs*
AS=("${NOBODY[@]}")
refused device-permission "${AS[@]}" env FI_PROVIDER="$LAYER" loopnic_listener localhost
cured device-permission
AS=()

# The guest has no network to install a package from, so the file is put back by hand.
if [ -z "${LD_LIBRARY_PATH:-}" ]; then
	mv /etc/libibverbs.d/rxe.driver .
	trap 'mv rxe.driver /etc/libibverbs.d/' EXIT
	finds no-user-driver
	mv rxe.driver /etc/libibverbs.d/
	trap - EXIT
fi

# A library that never opens stands for a libfabric that is slow to start: no fault of the cable.
mkfifo libstuck-fi.so
FI_PROVIDER_PATH=$FI_PROVIDER_PATH:$PWD finds unreadable-rig
json '.findings | length == 1 and (.[0].message | test("libfabric did not start in time"))'

export FI_PROVIDER_PATH=/nonexistent
finds provider-not-found
((status == 0)) || fail "run and test work, so this is a warning"
apply_fix
healthy
