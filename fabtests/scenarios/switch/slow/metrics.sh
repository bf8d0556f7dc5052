# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the metrics name the bad port, and promtool accepts them with any label
# Rig: --wiring 0-1-2-3-4-5-6-7 --speed 1M
need promtool "Prometheus; fabtests/lib/promtool unpacks it"
rig rxe 4
cable impair eth2 --loss 2% --only rdma --direction out
qualifies 1 'good good bad good' --all --direction a_to_b --quiet --prometheus health.prom \
	--label 'device=a"} 1\n' --label rack-Row=B --label rack_row=C
links_carried "$CALIBRATION_BYTES" 0 1 2 3
contains out '^FAIL: rxe2 is bad'
promtool check metrics <health.prom
contains health.prom '^loopnic_port_health.device="rxe2",port="1",health="bad",.* 1$'
contains health.prom '^loopnic_loop_faults.*rxe2.*kind="lost".* [1-9][0-9]*$'
