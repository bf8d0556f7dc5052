# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# no false crossed in 500 seeded workloads, on rxe and on siw
# Time limit: 3600 s
need loopnic_static 'static builds of libibverbs and librdmacm'
on_both_devices random_workloads 500
