# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# honest runs are crossed, random workloads never falsely, and many connections are counted
need loopnic_static 'static builds of libibverbs and librdmacm'
steps() {
	honest_runs 2
	random_workloads 6
	many_connections 50
}
on_both_devices steps
