# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# after cable break, a running program gets an error completion, on rxe and on siw
on_both_devices breaks ib_read_bw -s 4096
