# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a program that probes for the verbs finds them just where it would alone, and gets the wrappers
[[ $(uname -m) == @(x86_64|aarch64) ]] || skip "the recorder does not stand in for dlsym here"
recorder=$PREFIX/lib/loopnic/libloopnic-preload.so pin=$PREFIX/lib/loopnic/libloopnic-pin.so
symbols=({ibv_open_device,ibv_get_device_list,ibv_get_device_name}@IBVERBS_1.1
	{rdma_connect,rdma_resolve_addr}@RDMACM_1.0 mlx5dv_devx_obj_create@MLX5_1.7 fi_getinfo@FABRIC_1.3)

probe() { LD_PRELOAD=$1 loopnic_probe "$PREFIX/lib/libhabits.so" "${symbols[@]}"; }
presence() { awk '{ print $1, $2, $3, $4 != "none" }' "$1"; }

probe '' >alone
lacks alone '^absent .*\.so'
for libraries in "$recorder" "$pin:$recorder"; do
	probe "$libraries" >out
	diff <(presence alone) <(presence out)
	for way in 'local plugin' 'global '{default,next,program,version,plugin}; do
		contains out "^$way ibv_open_device libloopnic-"
		contains out "^$way rdma_connect libloopnic-"
	done
done
